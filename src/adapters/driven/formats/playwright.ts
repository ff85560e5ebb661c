import type { Attempt, Status, TestCase, TestError } from '../../../domain/test-case.js';
import { errorOf, testCase, together } from './cases.js';
import type { Findings } from './findings.js';
import { listOf, textOf, type Json, type JsonFormat, type RunnerContext } from './format.js';
import { LIMITS } from './limits.js';
import { joined } from './strings.js';

const STATUSES = new Map<unknown, Status>([
  ['expected', 'passed'],
  ['flaky', 'flaky'],
  ['skipped', 'skipped'],
]);

export const playwright: JsonFormat = {
  name: 'playwright-json',
  recognises: (json) => json.config && Array.isArray(json.suites),
  read(json, out, context) {
    const { metadata, shard } = json.config;
    out.metadata.time(json.stats?.startTime);
    for (const each of [metadata, metadata?.ci]) out.metadata.properties(each);
    out.metadata.properties({ gitCommit: metadata?.gitCommit?.hash, gitBranch: metadata?.gitCommit?.branch });
    if (shard) out.metadata.property('shard', `${textOf(shard.current)}/${textOf(shard.total)}`);
    let interrupted = false;

    function walk(suite: Json, file: string, titles: readonly string[]): void {
      if (titles.length > LIMITS.depth) throw new Error(`its suites nest deeper than the limit of ${LIMITS.depth}`);
      for (const spec of listOf(suite.specs)) {
        for (const test of listOf(spec.tests)) {
          interrupted ||= wasCutShort(test);
          out.add(caseOf(spec, test, file, [...titles, textOf(spec.title)], out, context));
        }
      }
      for (const inner of listOf(suite.suites)) walk(inner, file, [...titles, textOf(inner.title)]);
    }
    for (const suite of listOf(json.suites)) walk(suite, textOf(suite.file ?? suite.title).replaceAll('\\', '/'), []);
    for (const error of listOf(json.errors)) out.failure('Playwright failed outside any test', failureOf(error));
    out.claimedFailures(json.stats?.unexpected);
    if (interrupted) out.interrupted();
  },
};

/** A test that was skipped on purpose expects to be. */
function wasCutShort({ results, status, expectedStatus }: Json): boolean {
  const attempts = listOf(results);
  if (attempts.length === 0) return status === 'skipped' && expectedStatus === 'passed';
  return attempts.some((attempt) => attempt.status === 'interrupted');
}

function caseOf(
  spec: Json,
  test: Json,
  file: string,
  titles: string[],
  out: Findings,
  context: RunnerContext,
): TestCase {
  const results = listOf(test.results);
  const ran = results.filter(({ status }) => status !== 'skipped' && status !== 'interrupted');
  const attempts = ran.map((result): Attempt => {
    const durationMs = Number(result.duration) || 0;
    if (result.status === (test.expectedStatus ?? 'passed')) return { status: 'passed', durationMs };
    if (result.status === 'passed')
      return { status: 'failed', durationMs, error: errorOf('Expected to fail, but passed.') };
    const errors = listOf(result.errors);
    return {
      status: 'failed',
      durationMs,
      error: together([result.error ?? errors[0], ...errors.slice(1)].map(failureOf)),
    };
  });
  const lastFailure = attempts.findLastIndex(({ status }) => status === 'failed');
  const { stdout, stderr } = ran[lastFailure] ?? {};
  out.metadata.time(results[0]?.startTime);
  return testCase({
    // As Playwright's JUnit reporter names them.
    classname: file,
    name: titles.filter(Boolean).join(' › '),
    project: textOf(test.projectName),
    group: file,
    file: textOf(spec.file) || file,
    line: Number(spec.line),
    status: STATUSES.get(test.status) ?? 'failed',
    durationMs: attempts.at(-1)?.durationMs,
    error: attempts[lastFailure]?.error,
    attempts,
    output: joined(
      [stdout, stderr].map((pieces) =>
        listOf(pieces)
          .map(({ text }) => textOf(text))
          .join(''),
      ),
    ),
    attachments: results
      .flatMap(({ attachments }) => listOf(attachments))
      .map(({ name, path, contentType }) => out.attachment(textOf(name), textOf(path), textOf(contentType))),
    skipReason: textOf(listOf(test.annotations).find(({ type }) => type === 'skip' || type === 'fixme')?.description),
    tags: listOf(spec.tags).map(textOf),
    selector: context.selectorOf?.({ file, titles, raw: { spec, test } }),
  });
}

function failureOf(error: Json): TestError | undefined {
  return errorOf(textOf(error?.message ?? error?.value), textOf(error?.stack));
}
