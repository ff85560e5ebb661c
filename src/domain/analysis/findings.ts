import type { TestRun, RunRef } from '../run.js';
import type { Status, TestError } from '../test-case.js';

export type Verdict = 'regression' | 'flaky' | 'outage' | 'undecided';
export type Explanation = Exclude<Verdict, 'undecided'>;
/** Probabilities that add up to 1. */
export type Chances = Readonly<Record<Explanation, number>>;

export interface Judgement {
  readonly verdict: Verdict;
  /** The chance of the likeliest explanation, which for `undecided` is `leaning`. */
  readonly confidence: number;
  readonly leaning?: Explanation;
  /** Sentences, the weightiest first. */
  readonly evidence: readonly string[];
}

export interface JudgedFailure extends Judgement {
  readonly id: string;
  /** `flaky` passed on a retry within the run. */
  readonly status: 'failed' | 'flaky';
  readonly error: TestError;
  readonly fingerprint: string;
  /** The id of its Cause. */
  readonly cause: string;
  readonly chances: Chances;
  /** It passed on the same code and environment. */
  readonly passedOnSameCode: boolean;
  /** Reruns say nothing of it: run alone, it fails in another way, or where the full run passed. */
  readonly failsAlone: boolean;
  /** Failed reruns in a row that would make it a regression beyond 95%; 0 when no rerun is needed or would help. */
  readonly rerunsToSettle: number;
}

/** Failures of one run that one fault explains. */
export interface Cause extends Judgement {
  /** The first of `fingerprints`. */
  readonly id: string;
  /** Every way it has shown itself, the earliest first. Its tests come and go, so match a filed bug on any of these. */
  readonly fingerprints: readonly string[];
  /** The error in one line. */
  readonly title: string;
  readonly error: TestError;
  readonly tests: readonly string[];
  /** Where the present streak of failures began, and the pass before it. */
  readonly firstBad: RunRef;
  readonly lastGood?: RunRef;
  /** Full runs that have failed since, `firstBad` included. */
  readonly failedRuns: number;
}

export interface Triage {
  readonly run: TestRun;
  /** Regressions, then undecided, outages and flakes; the larger first. */
  readonly causes: readonly Cause[];
  /** In the order of their causes. */
  readonly failures: readonly JudgedFailure[];
  /** How many earlier full runs the verdicts drew on. */
  readonly earlierRuns: number;
}

export type FlakePattern = 'time-out' | 'stale element' | 'downstream service' | 'order' | 'race' | 'unknown';

export interface FlakyTest {
  readonly id: string;
  readonly suite: string;
  /** The estimated chance that one attempt fails, with its 90% interval. */
  readonly score: number;
  readonly interval: readonly [number, number];
  /** Attempts that count: outages, broken stretches and other branches' own breakage are left out. */
  readonly attempts: number;
  readonly failures: number;
  /** Changes between pass and fail. */
  readonly flips: number;
  /** It both passed and failed on the same code. */
  readonly proven: boolean;
  /** Spent in its failed attempts. */
  readonly timeLostMs: number;
  readonly lastFailure: RunRef;
  /** Clean passes since it last failed in any way. */
  readonly passesSince: number;
  /** Passes in a row that would show a fix at 95%. */
  readonly passesToConfirmFix: number;
  /** The ways it flakes, the commonest first. */
  readonly fingerprints: readonly string[];
  readonly message: string;
  readonly pattern: FlakePattern;
  readonly suggestion: string;
  /** Its last results on the branch where it flakes, oldest first. */
  readonly recent: readonly (Status | undefined)[];
}

export interface Suspect {
  readonly sha: string;
  readonly author: string;
  readonly subject: string;
  /** Its changed files that are in the stack traces. */
  readonly touches: readonly string[];
}

/** Regressions with one onset and cause. */
export interface Incident extends Cause {
  readonly suite: string;
  /** Absent while it is open. */
  readonly fixedIn?: RunRef;
  /** The project's files in its stack traces, the nearest to the throw first. */
  readonly files: readonly string[];
  /** The commits after `lastGood` up to `firstBad`, the likeliest first; absent when git lacks the range. */
  readonly commits?: readonly Suspect[];
}

export type ClusterKind = 'outage' | 'defect' | 'intermittent' | 'one-off';

/** Failures with one cause, across runs. */
export interface Cluster {
  readonly id: string;
  readonly fingerprints: readonly string[];
  readonly suite: string;
  readonly kind: ClusterKind;
  readonly title: string;
  readonly error: TestError;
  readonly tests: readonly string[];
  /** Oldest first. */
  readonly builds: readonly string[];
  readonly failures: number;
  /** Each failure: its run's place in the History that was analysed, and its test's number. */
  readonly cells: readonly { readonly at: number; readonly test: number }[];
  /** It failed in the latest run, or in the default branch's latest in some environment. */
  readonly open: boolean;
  readonly firstSeen: RunRef;
  readonly lastSeen: RunRef;
  readonly evidence: readonly string[];
}

export interface SlowTest {
  readonly id: string;
  readonly suite: string;
  /** The median of its last few passes. */
  readonly durationMs: number;
  /** Its part of the time that all its suite's tests take. */
  readonly share: number;
}

export interface SlowDown {
  readonly id: string;
  readonly suite: string;
  readonly since: RunRef;
  /** Medians, with each run's overall pace divided out. */
  readonly beforeMs: number;
  readonly afterMs: number;
  readonly factor: number;
}

export interface Timings {
  /** The slowest first. */
  readonly slowest: readonly SlowTest[];
  /** The most time added first. */
  readonly degrading: readonly SlowDown[];
  /** Suites that slowed down as a whole, which dividing out the pace would hide. `id` is the suite's name. */
  readonly slowerSuites: readonly SlowDown[];
}

export interface TrendPoint extends Pick<TestRun, 'outcome' | 'totals' | 'durationMs'> {
  readonly run: RunRef;
  /** Passed, retries included, over executed; absent when no test was executed. */
  readonly passRate?: number;
}

export interface Trend {
  readonly suite: string;
  /** Full runs, oldest first. */
  readonly points: readonly TrendPoint[];
  readonly passRate?: number;
  /** Runs whose outcome is `passed`. */
  readonly greenRuns: number;
  readonly direction: 'improving' | 'declining' | 'steady';
  /** Where the level changed, unless steady. */
  readonly change?: { readonly since: RunRef; readonly before: number; readonly after: number };
}
