import { FLAKY, PASSED, STATUS_OF_CODE } from '../history.js';
import { ranOn, refAt, type Analysis } from './analysis.js';
import type { ErrorKind } from './error-kind.js';
import type { FlakePattern, FlakyTest } from './findings.js';
import { byFrequency } from './grouping.js';
import { speaksForTest } from './judging.js';
import { fingerprintOf } from './kinship.js';
import { isKnownFlake, PRIOR_PASSES } from './odds.js';
import { passesToConfirmFix } from './reruns.js';
import { headline } from './signature.js';
import { betaQuantile, rounded, sumOf } from './statistics.js';
import { lastHit, type Streak, type Track } from './streaks.js';

const RECENT_RUNS = 20;

const PATTERN_OF_KIND: Partial<Record<ErrorKind, FlakePattern>> = {
  timeout: 'time-out',
  stale: 'stale element',
  network: 'downstream service',
  infrastructure: 'downstream service',
  race: 'race',
  assertion: 'race',
  code: 'race',
};

const SUGGESTIONS: Record<FlakePattern, string> = {
  'time-out': 'Wait for the condition that the step needs, and find what is slow before raising the time-out.',
  'stale element': 'Find the element again just before acting on it, once the page has settled.',
  'downstream service': 'Stub the service, or wait until it is ready and retry the call, not the test.',
  order: 'It behaves differently alone: give it its own data, and reset what other tests leave behind.',
  race: 'Await the work that it checks, or poll for the result, and share no state with parallel tests.',
  unknown: 'Run it many times, alone and with its neighbours, to find what the failures share.',
};

/** The Beta posterior of a failure rate: its mean and 90% interval. */
export function flakeRate(failures: number, passes: number): Pick<FlakyTest, 'score' | 'interval'> {
  const [a, b] = [failures, PRIOR_PASSES + passes];
  return {
    score: rounded(a / (a + b), 4),
    interval: [rounded(betaQuantile(0.05, a, b), 5), rounded(betaQuantile(0.95, a, b), 5)],
  };
}

/** Tests that passed and failed on the same code, or failed and recovered twice outside outages and breaks. */
export function flakesOf(analysis: Analysis, branch?: string): FlakyTest[] {
  return analysis.tracks
    .filter(({ streaks }) => branch === undefined || streaks.some((streak) => ranOn(analysis, streak, branch)))
    .flatMap((track) => flakeOf(analysis, track) ?? [])
    .sort(byScore);
}

export function byScore(a: FlakyTest, b: FlakyTest): number {
  return b.score - a.score || b.timeLostMs - a.timeLostMs;
}

function flakeOf(analysis: Analysis, track: Track): FlakyTest | undefined {
  const { rulings, timeline } = analysis;
  const streaks = track.streaks.filter((streak) => {
    const { verdict, likeliest, facts } = rulings.get(streak)!;
    return verdict === 'flaky' || (likeliest === 'flaky' && (speaksForTest(facts) || isKnownFlake(facts)));
  });
  const proven = streaks.some(({ sameCodePass }) => sameCodePass !== undefined && sameCodePass !== 'presumed');
  const telling = streaks.filter((streak) => streak.sameCodePass || !rulings.get(streak)!.facts.unreviewed);
  if (telling.length < 2 && !telling[0]?.sameCodePass) return undefined;

  const environments = new Set(streaks.map(({ line }) => line.environment));
  const lastFlake = streaks.reduce((latest, streak) => Math.max(latest, lastHit(streak).at), 0);
  const lastFailure = [...track.failures.keys()].at(-1)!;
  let [passes, passesSince, passesBefore] = [0, 0, 0];
  track.statuses.forEach((status, at) => {
    if ((status !== PASSED && status !== FLAKY) || !environments.has(timeline.environments[at]!)) return;
    passes++;
    if (at <= lastFlake) passesBefore++;
    if (at > lastFailure) passesSince++;
  });
  const failures = sumOf(streaks, ({ hits, repeats }) => hits.length + repeats);
  const hits = streaks.flatMap((streak) => streak.hits.map((hit) => ({ streak, hit })));
  const [way] = byFrequency(hits.map(({ streak }) => streak.way));
  const typical = streaks.findLast((streak) => streak.way === way)!;
  const { line } = streaks.findLast((streak) => streak.line.role === 'home') ?? typical;
  const pattern = dependsOnOrder(track, streaks) ? 'order' : (PATTERN_OF_KIND[way!.signature.kind] ?? 'unknown');
  return {
    id: track.id,
    suite: analysis.history.suite,
    ...flakeRate(failures, passes),
    attempts: failures + passes,
    failures,
    flips: sumOf(streaks, ({ lastGood, endedAt }) => Number(lastGood !== undefined) + Number(endedAt !== undefined)),
    proven,
    timeLostMs: Math.round(sumOf(hits, ({ hit }) => track.durations[hit.at]!)),
    lastFailure: refAt(analysis, lastFlake),
    passesSince,
    // The passes that are to show the fix must not also lower the rate that they are measured against.
    passesToConfirmFix: passesToConfirmFix(failures, passesBefore),
    fingerprints: byFrequency(hits.map(({ streak, hit }) => fingerprintOf(streak, hit))),
    message: headline(lastHit(typical).failure.error),
    pattern,
    suggestion: SUGGESTIONS[pattern],
    recent: line.steps.slice(-RECENT_RUNS).map(({ at }) => STATUS_OF_CODE[track.statuses[at]!]),
  };
}

/** It fails alone, or keeps failing among the others and passing alone. */
function dependsOnOrder(track: Track, streaks: readonly Streak[]): boolean {
  const passedAlone = streaks.filter(({ sameCodePass, repeats }) => sameCodePass === 'rerun' && repeats === 0);
  const failedRuns = sumOf(passedAlone, ({ hits }) => hits.length);
  const passedAmongOthers = sumOf(streaks[0]!.line.steps, ({ at }) => Number(track.statuses[at] === PASSED));
  return (
    track.failsAlone ||
    (failedRuns >= 3 && (failedRuns > passedAmongOthers || passedAlone.some(({ hits }) => hits.length >= 3)))
  );
}
