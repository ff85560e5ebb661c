import { WhyredError } from '../../../domain/errors.js';
import { FAILED, FLAKY, type PackedRun, type TestDirectory } from '../../../domain/history.js';
import type { TestRun } from '../../../domain/run.js';
import type { TestResult } from '../../../domain/test-case.js';
import { clip, plural, someOf } from '../../../domain/text.js';
import type { HistoryStore } from '../../../ports/history-store.js';
import type { HistoryReader, Selection } from '../history-reader.js';

export interface FoundTest {
  readonly run: TestRun;
  readonly result: TestResult;
  /** Other failing tests that match as well. Only with `anyFailing`. */
  readonly others: readonly string[];
}

export interface FindOptions {
  /** Look past a run in which the test passed, for the last one in which it failed. */
  readonly lastFailure?: boolean;
  /** Take the first of several failing matches instead of refusing. The caller must heed `others`. */
  readonly anyFailing?: boolean;
}

/** Runners print "Suite › test", reports "Suite::test" or "Suite.test"; people type any of them. */
const loosely = (text: string): string =>
  text
    .toLowerCase()
    .replace(/(?:::|[\s.#›>])+/g, ' ')
    .trim();

/** The numbers of the tests that match best: by id, by name, by part of the id, or by all its words. */
function bestMatches(query: string, candidates: Iterable<number>, tests: TestDirectory): number[] {
  const loose = loosely(query);
  const words = loose.split(' ');
  const ranks: number[][] = [[], [], [], [], []];
  for (const test of candidates) {
    const id = tests.idOf(test);
    const lower = id.toLowerCase();
    if (!words.every((word) => lower.includes(word))) continue;
    const looseId = loosely(id);
    const rank =
      id === query ? 0 : id.endsWith(`::${query}`) ? 1 : looseId === loose ? 2 : looseId.includes(loose) ? 3 : 4;
    ranks[rank]!.push(test);
  }
  // A query that is a whole id or name means that test, even if it passed and a longer name failed.
  const exact = ranks.slice(0, 3).find((rank) => rank.length > 0);
  return exact ?? (ranks[3]!.length > 0 ? ranks[3]! : ranks[4]!);
}

export function ambiguous(testName: string, ids: readonly string[], noun: string): WhyredError {
  return new WhyredError(
    'input',
    `"${clip(testName, 200)}" matches ${plural(ids.length, noun)}: ${someOf(ids, 8)}.`,
    'Give more of the name, or a whole id.',
  );
}

/**
 * Finds a test by part of its name in the selected run or, when none is named, in the recent runs of any scope,
 * newest first. Among equal matches a failing one wins. Call `reader.refresh` first.
 */
export async function findTest(
  { reader, store }: { readonly reader: HistoryReader; readonly store: HistoryStore },
  selection: Selection,
  testName: string,
  { lastFailure = true, anyFailing = false }: FindOptions = {},
): Promise<FoundTest> {
  let runs: readonly PackedRun[];
  if (selection.run === undefined) {
    const suites = await reader.suites(selection.suite);
    if (suites.length === 0) await reader.selectRuns(selection);
    const histories = await Promise.all(suites.map((suite) => reader.window(suite, { last_n: selection.last_n })));
    runs = histories
      .flatMap((history) => history.runs.toReversed())
      .filter(({ run }) => selection.branch === undefined || run.branch === selection.branch)
      .sort((a, b) => b.run.startedAt - a.run.startedAt);
  } else {
    runs = await store.packedRuns(await reader.selectRuns(selection));
  }

  const tests = await store.testDirectory();
  const seen = new Uint8Array(tests.size);
  for (const packed of runs) for (let i = 0; i < packed.tests.length; i++) seen[packed.tests[i]!] = 1;
  const exact = tests.numberOf(testName);
  const matches =
    exact !== undefined && seen[exact]
      ? [exact]
      : bestMatches(
          testName,
          [...seen.keys()].filter((test) => seen[test]),
          tests,
        );

  // Only the latest full run's failures, and later ones, tell matches apart: an old failure must not pick the test.
  const latestFull = new Map(
    runs
      .toReversed()
      .filter(({ run }) => run.scope === 'full')
      .map(({ run }) => [run.suite, run.startedAt]),
  );
  const failedIn = (among: readonly PackedRun[], statuses: readonly string[]): number[] => {
    const failed = new Set(
      among.flatMap(({ failures }) =>
        failures.filter(({ status }) => statuses.includes(status)).map(({ test }) => test),
      ),
    );
    return matches.filter((test) => failed.has(test));
  };
  const current = runs.filter(({ run }) => run.startedAt >= (latestFull.get(run.suite) ?? -Infinity));
  const failing = [failedIn(current, ['failed']), failedIn(current, ['flaky'])].find((found) => found.length > 0);
  const chosen = failing ?? matches;

  if (chosen.length === 0) {
    const red = current.flatMap(({ failures }) => failures.map(({ test }) => tests.idOf(test)));
    const remedy =
      red.length > 0 ? `Failing now: ${someOf([...new Set(red)], 8)}.` : 'Give part of its name as the report has it.';
    throw new WhyredError('input', `No recorded test matches "${clip(testName, 200)}".`, remedy);
  }
  const ids = chosen.map((test) => tests.idOf(test));
  if (chosen.length > 1 && !(failing && anyFailing)) throw ambiguous(testName, ids, failing ? 'failing test' : 'test');

  const test = chosen[0]!;
  const holding = runs.filter((packed) => packed.tests.includes(test));
  const hasStatus = (code: number) => (packed: PackedRun) => packed.statuses[packed.tests.indexOf(test)] === code;
  const failure = lastFailure
    ? holding.find((packed) => hasStatus(FAILED)(packed) || hasStatus(FLAKY)(packed))
    : undefined;
  const { run } = failure ?? holding[0]!;
  const [result] = await store.results(run.id, { ids: [ids[0]!] });
  return { run, result: result!, others: ids.slice(1) };
}
