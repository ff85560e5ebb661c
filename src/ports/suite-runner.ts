import type { Ending } from '../domain/ending.js';
import type { Report } from '../domain/report.js';
import type { Profile, Suite } from '../domain/suite.js';
import type { TestResult } from '../domain/test-case.js';
import type { Finding } from './health-check.js';
import { token } from './token.js';
import type { Work } from './work.js';

/** At most one field is given. None means the whole suite. */
export interface TestSelection {
  /** Text that the names of the tests contain. */
  readonly filter?: string;
  /** Exactly these, wherever their results came from. A plain command gets as close as its `grepFlag` allows. */
  readonly tests?: readonly TestResult[];
  /** Every test in the files that hold these. */
  readonly filesOf?: readonly TestResult[];
}

export interface RunRequest extends TestSelection, Profile {
  /** The suite's own folder, or its twin in another checkout. */
  readonly cwd: string;
  readonly timeoutMs: number;
}

export interface CommandResult {
  readonly command: string;
  readonly ending: Ending;
  readonly durationMs: number;
  /** The end of stdout and stderr, interleaved and not yet masked. */
  readonly output: string;
}

export interface Execution extends CommandResult {
  /** Only what this very run wrote. */
  readonly reports: readonly Report[];
  /** When there are none, completes "The command exited and …". */
  readonly missing?: string;
}

export interface SuiteRunner {
  /** A time-out or cancellation is an ending, not an error, and leaves no process alive. */
  run(suite: Suite, request: RunRequest, work: Work): Promise<Execution>;
  /** Runs shell text from the config, such as the set-up command, as the suite itself would be run. */
  runCommand(suite: Suite, command: string, request: RunRequest, work: Work): Promise<CommandResult>;
  /** Waits until no other run of the suite in that folder is under way, in any process. */
  inTurn<T>(suite: Suite, cwd: string, work: Work, task: () => Promise<T>): Promise<T>;
  /** The absolute files, folders and globs where a run leaves reports in the user's project. */
  reportLocations(suite: Suite, cwd: string): readonly string[];
  /** What a person would type to run the suite in its folder, or just this test from the workspace. */
  commandLine(suite: Suite, test?: TestResult, profile?: Profile): Promise<string>;
  check(suite: Suite, signal: AbortSignal): Promise<Omit<Finding, 'subject'>>;
}

export const SUITE_RUNNER = token<SuiteRunner>('SuiteRunner');
