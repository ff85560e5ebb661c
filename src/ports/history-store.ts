import type { PackedRun, TestDirectory } from '../domain/history.js';
import type { RunPart, RunRecord, Scope, TestRun } from '../domain/run.js';
import type { Status, TestResult } from '../domain/test-case.js';
import { token } from './token.js';

/** Every given field must hold. */
export interface RunQuery {
  readonly id?: string;
  readonly key?: string;
  readonly suite?: string;
  readonly branch?: string;
  readonly build?: string;
  readonly commitPrefix?: string;
  readonly scope?: Scope;
  readonly rerunOf?: string;
  /** Only runs that come before this one in history. */
  readonly before?: TestRun;
  /** Only runs that come after this one in history. */
  readonly after?: TestRun;
  readonly limit?: number;
}

export interface ResultQuery {
  readonly ids?: readonly string[];
  readonly statuses?: readonly Status[];
}

/** Notes that sources keep beside the runs, such as which files they have read. */
export type Marks = ReadonlyMap<string, string>;

/** Starts the marks of one checkout's files. A local store has only one checkout, and leaves it unnamed. */
export function fileMarkPrefix(checkout: string): string {
  return `file:${checkout}:`;
}

export interface HistoryStore {
  /**
   * Saves the run with this key, and the marks, in one transaction. `revise` sees the stored run, if any, and
   * returns what replaces it, undefined to leave it, or null to remove it. A revised run keeps its id. A pruned run
   * is not added again from the parts that it had.
   */
  saveRun(
    key: string,
    revise: (stored: RunRecord | undefined) => RunRecord | undefined | null,
    marks?: Marks,
  ): Promise<{ readonly run: TestRun | undefined; readonly change: 'added' | 'revised' | 'removed' | 'none' }>;
  /** Newest first. */
  listRuns(query?: RunQuery): Promise<readonly TestRun[]>;
  /** The names of the suites that have runs. */
  suites(): Promise<readonly string[]>;
  /** In the order given, less any removed since. An unchanged run comes back as the same object, to memoise on. */
  packedRuns(runs: readonly TestRun[]): Promise<readonly PackedRun[]>;
  /** Covers every test of the runs read so far. */
  testDirectory(): Promise<TestDirectory>;
  /** In report order. Output is kept only for tests that failed at least once, and durations to seven digits. */
  results(runId: string, query?: ResultQuery): Promise<readonly TestResult[]>;
  parts(runId: string): Promise<readonly RunPart[]>;
  marks(keyPrefix: string): Promise<Marks>;
  saveMarks(marks: Marks): Promise<void>;
  /** Removes all or none, and leaves the marks. Their ids are never given out again. */
  pruneRuns(runs: readonly TestRun[]): Promise<void>;
  /** Changes whenever any process adds, revises or removes a run. */
  revision(): Promise<string>;
  close(): Promise<void>;
}

export const HISTORY_STORE = token<HistoryStore>('HistoryStore');
