import type { Outcome } from '../outcome.js';
import { runLabel, type RunRef } from '../run.js';
import { clip, duration, percent, plural, someOf } from '../text.js';
import {
  findingsOf,
  judgedRun,
  passRateOf,
  ranToTheEnd,
  testCount,
  type QuarantinedTest,
  type RankedFlake,
  type ReportRun,
  type SuiteHealth,
} from './health-report.js';

/** `unsettled` is a pass while a regression is open, as when the broken test was skipped. */
export const STANDINGS = ['incomplete', 'red', 'unsettled', 'sound', 'no-data'] as const;
export type Standing = (typeof STANDINGS)[number];

export const STANDING_SIGNS: Readonly<Record<Standing, string>> = {
  incomplete: '⚠️',
  red: '❌',
  unsettled: '⚠️',
  sound: '✅',
  'no-data': '❔',
};

/** Follows the run's name. */
const OUTCOME_WORDS: Readonly<Record<Outcome, string>> = {
  passed: 'passed',
  failed: 'is red',
  empty: 'ran no tests',
  damaged: 'has a damaged report',
  crashed: 'crashed',
  'timed-out': 'timed out',
  cancelled: 'was cancelled',
};

/** The worst standing among the suites. Nothing else may call a report sound. */
export function standingOf(suites: readonly SuiteHealth[]): Standing {
  if (suites.length === 0) return 'no-data';
  const runs = suites.map(judgedRun);
  if (!runs.every(ranToTheEnd)) return 'incomplete';
  if (runs.some(({ outcome }) => outcome === 'failed')) return 'red';
  return findingsOf(suites, 'regression').length > 0 ? 'unsettled' : 'sound';
}

/** "build 1042", for where the commit is shown apart. */
export function runName({ id, build }: RunRef): string {
  return runLabel({ id, build });
}

export function headlineOf(suites: readonly SuiteHealth[]): string {
  const standing = standingOf(suites);
  if (standing === 'no-data') return 'No runs are recorded yet';
  const open = standing === 'unsettled' ? ', but a regression is still open' : '';
  if (suites.length === 1) {
    const run = judgedRun(suites[0]!);
    const elsewhere = run.branch && suites[0]!.runs.some(({ branch }) => branch !== run.branch);
    const name = clip(`${runName(run)}${elsewhere ? ` on ${run.branch}` : ''}`, 70);
    return `${name[0]!.toUpperCase()}${name.slice(1)} ${standing === 'sound' ? 'is sound' : OUTCOME_WORDS[run.outcome]}${open}`;
  }
  const unsound = suites.filter((suite) => judgedRun(suite).outcome !== 'passed');
  if (unsound.length === 0) return `All ${suites.length} suites ${open ? 'passed' : 'are sound'}${open}`;
  const state = standing === 'red' ? 'red' : 'not sound';
  return `${unsound.length} of ${suites.length} suites ${unsound.length === 1 ? 'is' : 'are'} ${state}`;
}

/** Why the headline holds, in a sentence or two. */
export function reasonsOf(suites: readonly SuiteHealth[]): string {
  if (suites.length === 0) return 'Run a suite or import reports, and there will be something to judge.';
  const runs = suites.map(judgedRun);
  const total = (count: 'passed' | 'flaky' | 'skipped'): number =>
    runs.reduce((sum, run) => sum + run.totals[count], 0);
  const troubles = runs.flatMap((run) => {
    const subject = suites.length === 1 ? 'The run' : `Suite ${clip(run.suite, 60)}`;
    if (!ranToTheEnd(run)) {
      const told = suites.length === 1 ? 'Such a run' : `${subject} ${OUTCOME_WORDS[run.outcome]}, so it`;
      return [`${told} cannot vouch for the code.`];
    }
    return run.problems.length > 0 ? [`${subject} failed outside any test.`] : [];
  });
  const notes =
    troubles.length > 3
      ? [...troubles.slice(0, 2), `${troubles.length - 2} more suites have such problems.`]
      : troubles;
  const regressions = findingsOf(suites, 'regression');
  const [outage, flaky, undecided] = (['outage', 'flaky', 'undecided'] as const).map((verdict) =>
    testCount(findingsOf(suites, verdict)),
  );
  const parts = [
    regressions.length > 0 &&
      `${plural(regressions.length, 'regression')} in ${plural(testCount(regressions), 'test')}`,
    outage && `${plural(outage, 'test')} hit by an outage`,
    flaky && plural(flaky, 'flaky failure'),
    undecided && plural(undecided, 'undecided failure'),
  ].filter(Boolean);
  if (parts.length > 0) return [...notes, `${parts.join(', ')}.`].join(' ');
  if (notes.length > 0) return notes.join(' ');
  const retried = total('flaky') > 0 ? `, ${total('flaky')} only on a retry` : '';
  const skipped = total('skipped') > 0 ? `; ${total('skipped')} skipped` : '';
  return `${plural(total('passed') + total('flaky'), 'test')} passed${retried}${skipped}.`;
}

interface Levels {
  readonly passRate?: number;
  readonly durationMs?: number;
  /** Means over the earlier whole runs of the same line of history. */
  readonly usualPassRate?: number;
  readonly usualDurationMs?: number;
  readonly passedRuns: number;
  readonly runs: number;
}

export function levelsOf(suite: SuiteHealth): Levels {
  const latest = judgedRun(suite);
  const earlier = suite.runs.slice(0, -1).filter((run) => !run.aside && passRateOf(run) !== undefined);
  const mean = (valueOf: (run: ReportRun) => number): number | undefined =>
    earlier.length > 0 ? earlier.reduce((sum, run) => sum + valueOf(run), 0) / earlier.length : undefined;
  return {
    passRate: passRateOf(latest),
    durationMs: ranToTheEnd(latest) ? latest.durationMs : undefined,
    usualPassRate: mean((run) => passRateOf(run)!),
    usualDurationMs: mean((run) => run.durationMs) || undefined,
    passedRuns: suite.runs.filter(({ outcome }) => outcome === 'passed').length,
    runs: suite.runs.length,
  };
}

export const rateText = (share?: number): string => (share === undefined ? 'unknown' : percent(share, 1));
/** Reports without timings give zero. */
export const durationText = (ms?: number): string => (ms ? duration(ms) : 'unknown');

/** The longer view, in one sentence. */
export function outlookOf(suites: readonly SuiteHealth[]): string {
  const trends = suites.map(levelsOf);
  const sum = (counts: readonly number[]): number => counts.reduce((a, b) => a + b, 0);
  const runs = sum(trends.map((trend) => trend.runs));
  if (runs <= suites.length) return 'Trends need more than one run of a suite.';
  const outages = suites.flatMap((suite) => suite.runs.filter(({ incidents }) => incidents.includes('outage')));
  const counts = [
    plural(sum(suites.map(({ flakes }) => flakes.length)), 'flaky test'),
    `${plural(outages.length, 'run')} hit by an outage`,
    plural(sum(suites.map(({ slowdowns }) => slowdowns.length)), 'slow-down'),
  ];
  return `Over ${plural(runs, 'run')}, of which ${sum(trends.map((trend) => trend.passedRuns))} passed: ${counts.join(', ')}.`;
}

export function intervalText({ interval: [low, high] }: RankedFlake): string {
  return `${percent(low)} to ${percent(high)}`;
}

/** "build 1042, 1047 and 3 more", newest first. */
export function buildsText(builds: readonly string[], most = 3): string {
  return `${builds.length === 1 ? 'build' : 'builds'} ${someOf(builds.toReversed(), most)}`;
}

/** Links come from reports and trackers, so only web addresses are followed. */
export function webAddress(url?: string): string | undefined {
  return url !== undefined && /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url).href : undefined;
}

/** Lasting changes of level, a sentence each. */
export function changesOf({ passRateChange: rate, paceChange: pace }: SuiteHealth): string[] {
  return [
    rate && `The pass rate went from ${rateText(rate.before)} to ${rateText(rate.after)} at ${runLabel(rate.since)}.`,
    pace && `The whole suite has taken ${pace.factor.toFixed(1)} times as long since ${runLabel(pace.since)}.`,
  ].filter((sentence) => sentence !== undefined);
}

export function quarantineText({ state, cleanPasses, passesToRelease }: QuarantinedTest): string {
  if (state === 'held') return `${cleanPasses} of ${passesToRelease} clean passes`;
  return state === 'expired' ? 'expired' : 'ready for release';
}
