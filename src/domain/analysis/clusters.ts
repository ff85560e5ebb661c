import { ranOn, refAt, type Analysis } from './analysis.js';
import { evidenceOf } from './evidence.js';
import type { Cluster, ClusterKind } from './findings.js';
import { byCause, fingerprintsOf } from './kinship.js';
import { headline } from './signature.js';
import { lastHit, type Streak } from './streaks.js';
import { typicalOf } from './triage.js';

const KINDS: readonly ClusterKind[] = ['defect', 'outage', 'intermittent', 'one-off'];

/** Every failure of the full runs, by cause. */
export function clustersOf(analysis: Analysis, branch?: string): Cluster[] {
  const isSelected = (streak: Streak): boolean =>
    !analysis.rulings.get(streak)!.facts.onlyFiltered && (branch === undefined || ranOn(analysis, streak, branch));
  const streaks = [...analysis.rulings.keys()].filter(isSelected);
  return byCause(analysis, streaks, (streak) => {
    const kind = kindOfStreak(analysis, streak);
    // A failure that has yet to show what it is belongs with a defect that it looks like.
    return kind === 'one-off' && streak.endedAt === undefined ? 'defect' : kind;
  })
    .map((members) => clusterOf(analysis, members))
    .sort(byWeight);
}

export function byWeight(a: Cluster, b: Cluster): number {
  return Number(b.open) - Number(a.open) || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || b.failures - a.failures;
}

function kindOfStreak({ rulings }: Analysis, streak: Streak): ClusterKind {
  const { verdict, likeliest, facts, chances } = rulings.get(streak)!;
  const recurs = (): boolean => streak.track.streaks.some((other) => other !== streak && other.way === streak.way);
  if (verdict === 'flaky' || (likeliest === 'flaky' && !facts.unreviewed && recurs())) return 'intermittent';
  if (verdict === 'regression' || (likeliest === 'regression' && facts.runs > 1)) return 'defect';
  // On a branch or in a working tree, a pass after an edit is a fix.
  if (likeliest !== 'outage' && facts.unreviewed && facts.ended) return 'defect';
  return likeliest === 'outage' && chances.outage > 0.5 ? 'outage' : 'one-off';
}

function clusterOf(analysis: Analysis, streaks: readonly Streak[]): Cluster {
  const typical = typicalOf(analysis, streaks);
  const { error } = lastHit(typical).failure;
  const hits = streaks.flatMap(({ hits, track }) => hits.map(({ at }) => ({ at, test: track.test })));
  const runs = [...new Set(hits.map(({ at }) => at))].sort((a, b) => a - b).map((at) => refAt(analysis, at));
  const fingerprints = fingerprintsOf(streaks);
  const kind = kindOfStreak(analysis, typical);
  const newest = analysis.history.runs.findLastIndex(({ run }) => run.scope === 'full');
  return {
    id: fingerprints[0]!,
    fingerprints,
    suite: analysis.history.suite,
    kind: kind === 'one-off' && runs.length > 1 ? 'intermittent' : kind,
    title: headline(error),
    error,
    tests: [...new Set(streaks.map(({ track }) => track.id))],
    builds: [...new Set(runs.map(({ build }) => build))],
    failures: hits.length,
    cells: hits,
    open: streaks.some((streak) => {
      const { at } = lastHit(streak);
      return at === newest || (streak.line.role === 'home' && at === streak.line.steps.at(-1)!.at);
    }),
    firstSeen: runs[0]!,
    lastSeen: runs.at(-1)!,
    evidence: evidenceOf(analysis, typical),
  };
}
