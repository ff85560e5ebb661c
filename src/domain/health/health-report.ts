import type { ClusterKind, FlakyTest, SlowDown, Suspect, Trend, Verdict } from '../analysis/findings.js';
import type { Outcome } from '../outcome.js';
import type { QuarantineEntry } from '../quarantine.js';
import type { RunRef } from '../run.js';
import type { TestError, Totals } from '../test-case.js';

export const VERDICTS: readonly Verdict[] = ['regression', 'outage', 'flaky', 'undecided'];

/** All that the dashboard, the Markdown report and the chat post say. Plain JSON data. */
export interface HealthReport {
  readonly project: string;
  readonly generatedAt: string;
  /** The worst first; none when no run is recorded. */
  readonly suites: readonly SuiteHealth[];
  readonly quarantine: readonly QuarantinedTest[];
  /** What limits the findings, such as a CI source that could not be reached. */
  readonly caveats: readonly string[];
}

export interface SuiteHealth {
  readonly name: string;
  /** The full runs of the window, oldest first. The last is the one judged. */
  readonly runs: readonly ReportRun[];
  /** In the order of VERDICTS, the widest first. */
  readonly findings: readonly Finding[];
  /** The worst first, as are the causes and slow-downs. */
  readonly flakes: readonly RankedFlake[];
  readonly causes: readonly ReportCause[];
  readonly slowdowns: readonly SlowDown[];
  /** Where the default branch's pass rate, or the suite's pace as a whole, changed. */
  readonly passRateChange?: Trend['change'];
  readonly paceChange?: SlowDown;
}

export interface ReportRun extends RunRef {
  readonly outcome: Outcome;
  readonly totals: Totals;
  readonly durationMs: number;
  readonly problems: readonly string[];
  /** Of another branch or environment than the judged run builds on, and so no part of its trend. */
  readonly aside: boolean;
  /** The kinds of incident that began in this run, or struck it. */
  readonly incidents: readonly ('regression' | 'outage')[];
}

export interface BugLink {
  readonly key: string;
  readonly url?: string;
}

/** Tests that fail in the judged run with one verdict and cause, or a regression that is open though they did not run. */
export interface Finding {
  readonly verdict: Verdict;
  readonly confidence: number;
  readonly title: string;
  readonly error: TestError;
  readonly tests: readonly string[];
  readonly evidence: readonly string[];
  readonly firstBad?: RunRef;
  readonly lastGood?: RunRef;
  readonly suspect?: Suspect;
  readonly bug?: BugLink;
  readonly draftTitle?: string;
}

export type RankedFlake = Pick<
  FlakyTest,
  | 'id'
  | 'suite'
  | 'score'
  | 'interval'
  | 'failures'
  | 'attempts'
  | 'timeLostMs'
  | 'suggestion'
  | 'passesSince'
  | 'passesToConfirmFix'
>;

export interface ReportCause {
  readonly kind: ClusterKind;
  readonly title: string;
  readonly error: TestError;
  readonly tests: readonly string[];
  /** Oldest first. */
  readonly builds: readonly string[];
  readonly lastSeenAt: string;
  /** Whether the judged run shows it. */
  readonly current: boolean;
  readonly bug?: BugLink;
}

export interface QuarantinedTest extends Omit<QuarantineEntry, 'knownErrors'> {
  readonly state: 'held' | 'releasable' | 'expired';
  readonly cleanPasses: number;
}

export const VERDICT_OF_CAUSE: Readonly<Record<ClusterKind, Verdict>> = {
  defect: 'regression',
  outage: 'outage',
  intermittent: 'flaky',
  'one-off': 'undecided',
};

export function judgedRun(suite: SuiteHealth): ReportRun {
  return suite.runs.at(-1)!;
}

export function ranToTheEnd({ outcome }: ReportRun): boolean {
  return outcome === 'passed' || outcome === 'failed';
}

/** Undefined for a run whose counts cannot be trusted: the half of a crashed run that did run may all have passed. */
export function passRateOf(run: ReportRun): number | undefined {
  const { passed, failed } = run.totals;
  const unexplained = run.outcome === 'failed' && failed === 0;
  return ranToTheEnd(run) && !unexplained ? passed / (passed + failed) : undefined;
}

export function findingsOf(suites: readonly SuiteHealth[], verdict: Verdict): (Finding & { suite: string })[] {
  return suites.flatMap(({ name, findings }) =>
    findings.filter((finding) => finding.verdict === verdict).map((finding) => ({ ...finding, suite: name })),
  );
}

export function testCount(groups: readonly { readonly tests: readonly string[] }[]): number {
  return groups.reduce((sum, { tests }) => sum + tests.length, 0);
}

export function quarantineOf(
  quarantine: readonly QuarantinedTest[],
  suite: string,
  id: string,
): QuarantinedTest | undefined {
  return quarantine.find((entry) => entry.id === id && (entry.suite ?? suite) === suite);
}

export function isQuarantined(quarantine: readonly QuarantinedTest[], suite: string, id: string): boolean {
  return (quarantineOf(quarantine, suite, id)?.state ?? 'expired') !== 'expired';
}

export function flakesOf(suites: readonly SuiteHealth[]): RankedFlake[] {
  return suites.flatMap(({ flakes }) => flakes).sort((a, b) => b.score - a.score);
}

/** The flakes that still strike and that no quarantine covers, the worst first. One that is now broken needs a fix instead. */
export function flakesToQuarantine({ suites, quarantine }: HealthReport): RankedFlake[] {
  const broken = new Set(
    findingsOf(suites, 'regression').flatMap(({ suite, tests }) => tests.map((id) => `${suite} ${id}`)),
  );
  return flakesOf(suites).filter(
    ({ suite, id, passesSince, passesToConfirmFix }) =>
      passesSince < passesToConfirmFix && !broken.has(`${suite} ${id}`) && !isQuarantined(quarantine, suite, id),
  );
}

export function outagesOf(suites: readonly SuiteHealth[]): (ReportCause & { suite: string })[] {
  return suites
    .flatMap(({ name, causes }) =>
      causes.flatMap((cause) => (cause.kind === 'outage' ? { ...cause, suite: name } : [])),
    )
    .sort((a, b) => b.lastSeenAt.localeCompare(a.lastSeenAt));
}

export const VERDICT_TITLES: Readonly<Record<Verdict, string>> = {
  regression: 'Regressions',
  outage: 'Outages',
  flaky: 'Flakes',
  undecided: 'Undecided',
};
