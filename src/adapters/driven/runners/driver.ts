import type { Report } from '../../../domain/report.js';
import type { Suite, Variables } from '../../../domain/suite.js';
import type { TestResult } from '../../../domain/test-case.js';
import type { ReportReader } from '../../../ports/report-reader.js';
import type { RunRequest } from '../../../ports/suite-runner.js';
import type { Work } from '../../../ports/work.js';
import type { ProcessResult } from '../processes/run-process.js';

export interface Launch {
  readonly args: readonly string[];
  readonly env?: Variables;
}

/** One run, as a driver sees it. */
export interface Session {
  readonly suite: Suite;
  readonly request: RunRequest;
  readonly work: Work;
  readonly reader: ReportReader;
  /** What the runner will inherit. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** A new, empty folder for this run's report and attachments. */
  readonly dir: string;
  /** The absolute path of one of whyred's runner plugins. */
  plugin(name: string): string;
  /** Runs the suite's command with these additions. */
  launch(launch: Launch): Promise<ProcessResult>;
}

export interface Collected extends ProcessResult {
  readonly reports: readonly Report[];
  readonly missing?: string;
}

/** What differs from one test runner to the next. */
export interface Driver {
  /** The command for a suite that names none. */
  command(suite: Suite): string;
  run(session: Session): Promise<Collected>;
  /** Arguments that select the test without whyred's plugins, as nearly as the runner allows. */
  selectByHand(test: TestResult, suite: Suite): readonly string[];
  /** Where the runner leaves reports in the project, relative to the suite's folder. */
  leaves?(suite: Suite): readonly string[];
}
