import type { TestError } from '../test-case.js';

/** What became of a test in a run. A cell holds the index. `branch` is breakage that belongs to another branch. */
export const MARKS = [
  'absent',
  'passed',
  'skipped',
  'retried',
  'regression',
  'outage',
  'flaky',
  'undecided',
  'branch',
] as const;
export type Mark = (typeof MARKS)[number];

export function hasError(mark: Mark): boolean {
  return MARKS.indexOf(mark) >= MARKS.indexOf('retried');
}

export interface GridRow {
  readonly id: string;
  /** For each cell that has an error, oldest first, its index in the suite's causes; -1 when it is in none. */
  readonly causes?: readonly number[];
  readonly lastError?: TestError;
}

/** Every test of a suite by its `runs`: a row's cells start at its index times the number of runs. */
export interface TestGrid {
  readonly rows: readonly GridRow[];
  readonly marks: Uint8Array;
  /** Milliseconds. */
  readonly durations: Float32Array;
}
