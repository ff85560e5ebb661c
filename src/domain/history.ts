import type { TestRun } from './run.js';
import type { Status, TestError } from './test-case.js';

export const PASSED = 1;
export const FAILED = 2;
export const SKIPPED = 3;
export const FLAKY = 4;

/** Stored codes. 0 is left free to mean "not in this run" in a tests-by-runs grid. */
export const STATUS_CODE: Readonly<Record<Status, number>> = {
  passed: PASSED,
  failed: FAILED,
  skipped: SKIPPED,
  flaky: FLAKY,
};
export const STATUS_OF_CODE: readonly (Status | undefined)[] = [undefined, 'passed', 'failed', 'skipped', 'flaky'];

/** A test that failed at least once in a run. */
export interface Failure {
  /** The test's number in the TestDirectory. */
  readonly test: number;
  readonly status: 'failed' | 'flaky';
  readonly error: TestError;
  readonly failedAttempts: number;
}

/** A run as columns: entry i of each array is the same test. */
export interface PackedRun {
  readonly run: TestRun;
  readonly tests: Uint32Array;
  readonly statuses: Uint8Array;
  /** Milliseconds. */
  readonly durations: Float32Array;
  readonly failures: readonly Failure[];
}

/** Test numbers are small, dense and below `size`, so they index typed arrays. */
export interface TestDirectory {
  readonly size: number;
  idOf(test: number): string;
  numberOf(id: string): number | undefined;
}

/** A stretch of one suite's runs, oldest first, of every branch, environment and scope. */
export interface History {
  readonly suite: string;
  readonly runs: readonly PackedRun[];
  readonly tests: TestDirectory;
}
