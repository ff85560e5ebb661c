import { failsInKnownWay } from './analysis/signature.js';
import { FAILED, FLAKY, PASSED, type History } from './history.js';
import type { TestError } from './test-case.js';

export interface QuarantineEntry {
  readonly id: string;
  /** Absent: the test of that id in any suite. */
  readonly suite?: string;
  readonly reason: string;
  readonly owner: string;
  /** The last day that it holds, as YYYY-MM-DD in UTC. */
  readonly expires: string;
  /** The only failures that the entry excuses. The message is for reviewers. */
  readonly knownErrors: readonly { readonly fingerprint: string; readonly message?: string }[];
  /** Clean passes in a row that earn its release. */
  readonly passesToRelease: number;
}

/** For a test with no measured flake rate. It would expose a flake that fails one time in seven, at 95%. */
export const DEFAULT_PASSES_TO_RELEASE = 20;

export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

/** A date as people type it, as YYYY-MM-DD. Undefined if it is no date, or could be two, as 01/02/2027 could. */
export function parseDay(text: string): string | undefined {
  const parts =
    text
      .replace(/[T ]\d{1,2}:\d\d.*$/i, '')
      .toLowerCase()
      .match(/\d+|[a-z]{3,}/g) ?? [];
  const year = parts.find((part) => /^\d{4}$/.test(part));
  if (parts.length !== 3 || !year) return undefined;
  const [first, second] = parts.filter((part) => part !== year) as [string, string?];
  const orders =
    parts[0] === year
      ? [[first, second]]
      : [
          [first, second],
          [second, first],
        ];
  const days = orders.flatMap(([month = '', day = '']) => {
    const index = /^\d/.test(month) ? Number(month) - 1 : MONTHS.indexOf(month.slice(0, 3));
    const date = new Date(Date.UTC(Number(year), index, Number(day)));
    return date.getUTCMonth() === index && date.getUTCFullYear() === Number(year) ? [dayOf(date.getTime())] : [];
  });
  return new Set(days).size === 1 ? days[0] : undefined;
}

export function isExpired(entry: QuarantineEntry, now: number): boolean {
  return entry.expires < dayOf(now);
}

export function covers(entry: QuarantineEntry, suite: string, id: string): boolean {
  return entry.id === id && (entry.suite === undefined || entry.suite === suite);
}

export function knowsError(entry: QuarantineEntry, error: TestError): boolean {
  return failsInKnownWay(
    entry.id,
    error,
    entry.knownErrors.map(({ fingerprint }) => fingerprint),
  );
}

/** Clean passes since the test last failed in a known way. Other failures, such as an outage's, count for nothing. */
export function cleanPasses(entry: QuarantineEntry, { runs, tests }: History): number {
  const test = tests.numberOf(entry.id);
  let passes = 0;
  for (const run of test === undefined ? [] : runs.toReversed()) {
    const status = run.statuses[run.tests.indexOf(test!)];
    if (status === PASSED) passes++;
    if (status !== FAILED && status !== FLAKY) continue;
    if (
      entry.knownErrors.length === 0 ||
      knowsError(entry, run.failures.find((failure) => failure.test === test)!.error)
    )
      break;
  }
  return passes;
}
