import type { Attempt, TestCase, TestError } from '../../../domain/test-case.js';
import { errorOf, retried, testCase } from './cases.js';
import type { Findings } from './findings.js';
import { listOf, textOf, type Json, type JsonFormat } from './format.js';
import { projectPath } from './script-paths.js';
import { joined } from './strings.js';

const SKIPS = new Set(['skipped', 'pending', 'other']);

export const ctrf: JsonFormat = {
  name: 'ctrf',
  recognises: (json) =>
    Array.isArray(json.results?.tests) && !!(json.results.summary ?? json.results.tool ?? json.reportFormat),
  read({ results: { tests, summary, environment, errors } }, out) {
    out.metadata.time(summary?.start);
    out.metadata.properties(environment);
    for (const test of listOf(tests)) out.add(caseOf(test, out));
    for (const error of listOf(errors)) out.failure('The run failed outside any test', failureOf(error));
    out.claimedFailures(summary?.failed);
  },
};

function failureOf({ message, trace }: Json): TestError | undefined {
  return errorOf(textOf(message), textOf(trace));
}

function caseOf(test: Json, out: Findings): TestCase {
  const file = projectPath(textOf(test.filePath));
  const classname = (Array.isArray(test.suite) ? joined(test.suite.map(textOf), ' > ') : textOf(test.suite)) || file;
  const last: Attempt = {
    status: test.status === 'passed' ? 'passed' : 'failed',
    durationMs: Number(test.duration) || 0,
    error: test.status === 'passed' ? undefined : failureOf(test),
  };
  // Some producers list the last attempt among the retries, and some do not.
  const errors = listOf(test.retryAttempts)
    .filter(({ status }) => status === 'failed')
    .map(failureOf);
  const retries = Number(test.retries ?? test.retry) || errors.length || (test.flaky === true ? 1 : 0);
  return testCase({
    classname,
    name: textOf(test.name),
    project: textOf(test.device ?? test.browser).replace(/ \d+(\.\d+)+$/, ''),
    group: file || classname,
    file,
    line: Number(test.line),
    status: SKIPS.has(test.status) ? 'skipped' : last.status === 'passed' && retries > 0 ? 'flaky' : last.status,
    durationMs: last.durationMs,
    error: failureOf(test) ?? errors.at(-1),
    attempts: SKIPS.has(test.status) ? undefined : retried(retries, errors, last),
    output: joined([...listOf(test.stdout), ...listOf(test.stderr)].map(textOf)),
    attachments: listOf(test.attachments).map(({ name, path, contentType }) =>
      out.attachment(textOf(name), textOf(path), textOf(contentType)),
    ),
    skipReason: textOf(test.message),
    tags: listOf(test.tags).map(textOf),
  });
}
