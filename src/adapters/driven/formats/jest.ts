import type { Status, TestCase } from '../../../domain/test-case.js';
import { plainText, plural } from '../../../domain/text.js';
import { errorOf, retried, testCase, together } from './cases.js';
import { listOf, textOf, type Json, type JsonFormat, type RunnerContext } from './format.js';
import { projectPath } from './script-paths.js';

const OWN_TITLE = /^\s{0,20}● Test suite failed to run.*/;
const SKIPS = new Set(['pending', 'skipped', 'todo', 'disabled']);

/** Jest's `--json`, and Vitest's imitation of it. */
export const jest: JsonFormat = {
  name: 'jest-json',
  recognises: (json) => Array.isArray(json.testResults) && 'numTotalTests' in json,
  read(json, out, context) {
    const isVitest = !('wasInterrupted' in json || 'numRuntimeErrorTestSuites' in json);
    if (isVitest) out.format = 'vitest-json';
    out.metadata.time(json.startTime);
    let unfinished = 0;
    for (const result of listOf(json.testResults)) {
      const path = textOf(result.name ?? result.testFilePath);
      const tests = listOf(result.assertionResults ?? result.testResults);
      const cases = tests.map((test) => caseOf(test, path, isVitest, context));
      // To Jest "pending" is a skip. To Vitest, which alone writes `meta`, it is a test whose worker died.
      unfinished += tests.filter(({ status, meta }) => status === 'pending' && meta).length;
      for (const each of cases) out.add(each);
      if ((result.status === 'failed' || result.testExecError) && !cases.some(({ status }) => status === 'failed')) {
        const said = plainText(textOf(result.message ?? result.failureMessage)).replace(OWN_TITLE, '');
        out.failure(`${projectPath(path, context.root)} failed outside any test`, errorOf('', said));
      }
    }
    if (json.wasInterrupted === true) out.problem('cancelled', 'Jest was interrupted before all tests ran.');
    else if (unfinished > 0 && !out.showsFailure)
      out.problem('crashed', `Vitest ended with ${plural(unfinished, 'test')} unfinished, as when a worker dies.`);
    out.claimedFailures(json.numFailedTests);
    if (json.success === false && out.cases.length > 0 && !out.showsFailure) {
      out.failure(
        'No test failed, but the runner marked the run as failed, as it does for an unmet coverage threshold',
      );
    }
  },
};

function caseOf(test: Json, path: string, isVitest: boolean, context: RunnerContext): TestCase {
  const titles = [...listOf(test.ancestorTitles).map(textOf).filter(Boolean), textOf(test.title)];
  const file = projectPath(path, context.root);
  const errorsIn = (messages: unknown): ReturnType<typeof errorOf>[] =>
    listOf(messages).map((text) => errorOf('', textOf(text)));
  const failures = errorsIn(test.failureMessages);
  const passed = test.status === 'passed' || test.status === 'focused';
  // Vitest leaves the errors of earlier attempts on a test that passed in the end.
  const earlier = passed && isVitest ? failures : errorsIn(test.retryReasons);
  const retries = Math.max(Number(test.invocations) - 1 || 0, earlier.length);
  const status: Status = SKIPS.has(test.status) ? 'skipped' : !passed ? 'failed' : retries > 0 ? 'flaky' : 'passed';
  const durationMs = Number(test.duration) || 0;
  const error = passed ? undefined : together(failures);
  return testCase({
    // As jest-junit and Vitest's own JUnit reporter name them.
    classname: isVitest ? file : titles.join(' '),
    name: titles.join(isVitest ? ' > ' : ' '),
    group: file,
    file,
    line: Number(test.location?.line),
    status,
    durationMs,
    error: error ?? earlier.at(-1),
    attempts: retried(retries, earlier, { status: passed ? 'passed' : 'failed', durationMs, error }),
    skipReason: test.status === 'todo' ? 'todo' : undefined,
    tags: listOf(test.tags).map(textOf),
    selector: context.selectorOf?.({ file: path, titles, raw: test }),
  });
}
