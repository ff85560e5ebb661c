import type { Report } from '../../../domain/report.js';
import type { Suite, Variables } from '../../../domain/suite.js';
import type { TestResult } from '../../../domain/test-case.js';
import type { ReportReader } from '../../../ports/report-reader.js';
import type { RunRequest } from '../../../ports/suite-runner.js';
import type { Work } from '../../../ports/work.js';
import type { ProcessResult } from '../processes/run-process.js';
import type { ShellCommand } from '../processes/shell.js';
import type { Environment } from './environment.js';
import type { RunEvent } from './events.js';

export interface Launch {
  readonly args: readonly string[];
  readonly env?: Variables;
  /** Patterns for the options that `args` replace in the user's command and profile. */
  readonly replaces?: readonly string[];
  /** Changes the step of the command that starts the runner. */
  readonly rewrite?: (step: string) => string;
  /** What the runner's plugin is to select. */
  readonly selection?: object;
  /** For a runner without a plugin: how many tests a piece of its console output says have ended. */
  readonly countIn?: (output: string) => number;
}

export interface Launched extends ProcessResult {
  /** What the runner's plugin said. */
  readonly events: readonly RunEvent[];
}

/** One run, as a driver sees it. */
export interface Session {
  readonly suite: Suite;
  readonly request: RunRequest;
  readonly work: Work;
  readonly reader: ReportReader;
  /** What will run, with package scripts spelled out and the profile's arguments. */
  readonly command: ShellCommand;
  readonly env: Environment;
  /** A new, empty folder for this run's report and attachments. */
  readonly dir: string;
  /** The folder of whyred's runner plugins. */
  readonly plugins: string;
  launch(launch: Launch): Promise<Launched>;
}

export interface Collected extends ProcessResult {
  readonly reports: readonly Report[];
  readonly missing?: string;
}

/** What differs from one test runner to the next. */
export interface Driver {
  run(session: Session): Promise<Collected>;
  /** Arguments that select the test without whyred's plugins, as nearly as the runner allows. */
  selectByHand(test: TestResult, suite: Suite): readonly string[];
  /** Puts "$@" in the command, when its arguments cannot simply come last. */
  placeArguments?(command: string): string;
  /** Where the runner leaves reports in the project, relative to the suite's folder. */
  leaves?(suite: Suite): readonly string[];
}
