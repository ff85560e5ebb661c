import type { Report } from '../report.js';
import { attemptsOf, baseId, type TestCase } from '../test-case.js';
import type { Piece } from './join-run.js';

/** Shards can share a few names. Two results of the same tests share at least half of the smaller. */
export function mostlyShared(shared: number, a: number, b: number): boolean {
  return shared > 0 && shared * 2 >= Math.min(a, b);
}

export function isRed({ cases, problems }: Report): boolean {
  return problems.length > 0 || cases.some(({ status }) => status === 'failed');
}

export function repeatsTests(a: Report, b: Report): boolean {
  const ids = new Set(a.cases.map(baseId));
  return mostlyShared(b.cases.filter((testCase) => ids.has(baseId(testCase))).length, a.cases.length, b.cases.length);
}

/** Two attempts at one job, as one piece. The later decides; a failure that it did not repeat is a flaky pass. */
export function foldRetry(held: Piece, arrived: Piece): Piece {
  const [earlier, later] = (arrived.attempt ?? Infinity) < (held.attempt ?? 0) ? [arrived, held] : [held, arrived];
  const waiting = Map.groupBy(later.report.cases.toReversed(), baseId);
  const repeated = new Set<TestCase>();
  const cases = earlier.report.cases.map((first) => {
    const again = waiting.get(baseId(first))?.pop();
    if (again) repeated.add(again);
    return again ? retried(first, again) : first;
  });
  // An attempt that repeats only some tests does not make up for what else went wrong.
  const unanswered = repeated.size < cases.length ? earlier.report.problems : [];
  return {
    ...later,
    superseded: [...(earlier.superseded ?? []), ...(later.superseded ?? []), earlier.digest],
    report: {
      ...later.report,
      file: held.report.file,
      problems: [...unanswered, ...later.report.problems],
      cases: [...cases, ...later.report.cases.filter((testCase) => !repeated.has(testCase))],
    },
  };
}

function retried(first: TestCase, again: TestCase): TestCase {
  if (again.status === 'skipped') return first;
  if (first.status === 'skipped' || (first.status === 'passed' && again.status === 'passed')) return again;
  return {
    ...again,
    status: again.status === 'failed' ? 'failed' : 'flaky',
    error: again.error ?? first.error,
    output: again.error ? again.output : first.output,
    attachments: again.attachments ?? first.attachments,
    attempts: [...attemptsOf(first), ...attemptsOf(again)],
  };
}
