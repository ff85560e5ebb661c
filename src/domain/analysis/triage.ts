import type { TestRun } from '../run.js';
import { refAt, type Analysis } from './analysis.js';
import { evidenceOf } from './evidence.js';
import type { Cause, JudgedFailure, Judgement, Triage, Verdict } from './findings.js';
import { byFrequency } from './grouping.js';
import type { Ruling } from './judging.js';
import { byCause, familyOf, fingerprintClaims, fingerprintOf, fingerprintsOf, originOf } from './kinship.js';
import { confidenceIn } from './odds.js';
import { rerunsToSettle } from './reruns.js';
import { headline } from './signature.js';
import { rounded } from './statistics.js';
import { lastHit, onsetOf, type Hit, type Streak } from './streaks.js';

const URGENCY: readonly Verdict[] = ['regression', 'undecided', 'outage', 'flaky'];

export function triageOf(analysis: Analysis, run: TestRun): Triage {
  const { history, timeline, tracks, rulings } = analysis;
  const at = history.runs.findIndex((packed) => packed.run.id === run.id);
  // A rerun's failures carry on the streaks of the run that it repeats.
  const step = timeline.lines.flatMap(({ steps }) => steps).find((one) => one.at === at || one.repeats.includes(at))!;
  const repeated = new Set([step.at, ...step.repeats]);
  const hits = new Map<Streak, Hit>();
  for (const track of tracks) {
    const failure = track.failures.get(at);
    if (!failure) continue;
    const streak = track.streaks.findLast(({ hits }) => hits.some((hit) => hit.at <= at && repeated.has(hit.at)))!;
    hits.set(streak, { at, failure });
  }

  const groups = byCause(analysis, [...hits.keys()], (streak) => {
    const { verdict } = rulings.get(streak)!;
    // An undecided failure that looks like a regression's belongs with it.
    return verdict === 'undecided' ? 'regression' : verdict;
  });
  const judged = causesOf(analysis, groups, (streak) => hits.get(streak)!).map((cause, i) => ({
    cause,
    failures: groups[i]!.map((streak) => judgedFailure(analysis, streak, hits.get(streak)!, cause.id)),
  }));
  judged.sort((a, b) => byUrgency(a.cause, b.cause));
  return {
    run,
    causes: judged.map(({ cause }) => cause),
    failures: judged.flatMap(({ failures }) => failures),
    earlierRuns: history.runs.slice(0, at).filter((packed) => packed.run.scope === 'full').length,
  };
}

export function byUrgency(a: Cause, b: Cause): number {
  return (
    URGENCY.indexOf(a.verdict) - URGENCY.indexOf(b.verdict) ||
    b.tests.length - a.tests.length ||
    b.confidence - a.confidence
  );
}

function judgementOf(analysis: Analysis, streak: Streak): Judgement {
  const { verdict, likeliest, chances, facts } = analysis.rulings.get(streak)!;
  return {
    verdict,
    confidence: rounded(confidenceIn(likeliest, chances, facts), 2),
    leaning: verdict === 'undecided' ? likeliest : undefined,
    evidence: evidenceOf(analysis, streak),
  };
}

/** Describes groups of streaks, in order. The older cause keeps a fingerprint that two would share. */
export function causesOf(analysis: Analysis, groups: readonly (readonly Streak[])[], hitOf = lastHit): Cause[] {
  const claim = fingerprintClaims();
  const causes: Cause[] = [];
  const typicals = groups.map((streaks) => typicalOf(analysis, streaks));
  const onsets = typicals.map((typical) => onsetOf(originOf(analysis, typical)));
  for (const i of [...groups.keys()].sort((a, b) => onsets[a]! - onsets[b]!)) {
    const [streaks, typical] = [groups[i]!, typicals[i]!];
    const origin = originOf(analysis, typical);
    const { error } = hitOf(typical).failure;
    const fingerprints = claim(everyFingerprint(analysis, streaks), streaks);
    causes[i] = {
      id: fingerprints[0]!,
      fingerprints,
      title: headline(error),
      error,
      ...judgementOf(analysis, typical),
      tests: [...new Set(streaks.map(({ track }) => track.id))],
      firstBad: refAt(analysis, onsetOf(origin)),
      lastGood: origin.lastGood === undefined ? undefined : refAt(analysis, origin.lastGood),
      failedRuns: origin.hits.length,
    };
  }
  return causes;
}

function everyFingerprint(analysis: Analysis, streaks: readonly Streak[]): string[] {
  const sameWay = streaks.flatMap(({ track, way }) => track.streaks.filter((other) => other.way === way));
  // A bug may have been filed under a test that has since been mended.
  const families = new Set(streaks.map((streak) => familyOf(analysis, streak)));
  const mended = [...families].flat().filter(({ endedAt, sameCodePass }) => endedAt !== undefined && !sameCodePass);
  return [...fingerprintsOf(sameWay), ...fingerprintsOf(mended)];
}

/** The earliest streak with the commonest symptom, among the decided that do not merely follow from another. */
export function typicalOf({ rulings }: Analysis, streaks: readonly Streak[]): Streak {
  const preferring = (all: readonly Streak[], holds: (ruling: Ruling) => boolean): readonly Streak[] => {
    const some = all.filter((streak) => holds(rulings.get(streak)!));
    return some.length > 0 ? some : all;
  };
  const candidates = preferring(
    preferring(streaks, ({ verdict }) => verdict !== 'undecided'),
    ({ follows }) => !follows,
  );
  const [symptom] = byFrequency(candidates.map(({ way }) => way.symptom));
  return candidates
    .filter(({ way }) => way.symptom === symptom)
    .reduce((best, streak) => (onsetOf(streak) < onsetOf(best) ? streak : best));
}

function judgedFailure(analysis: Analysis, streak: Streak, hit: Hit, cause: string): JudgedFailure {
  const { track, sameCodePass } = streak;
  const { chances, facts } = analysis.rulings.get(streak)!;
  const failsAlone = track.failsAlone || streak.differsAlone;
  return {
    id: track.id,
    status: hit.failure.status,
    error: hit.failure.error,
    fingerprint: fingerprintOf(streak, hit),
    cause,
    ...judgementOf(analysis, streak),
    chances,
    passedOnSameCode: sameCodePass !== undefined && sameCodePass !== 'presumed',
    failsAlone,
    rerunsToSettle: failsAlone ? 0 : rerunsToSettle(facts),
  };
}
