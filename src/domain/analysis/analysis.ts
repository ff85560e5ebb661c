import type { History } from '../history.js';
import { refOf, type RunRef, type TestRun } from '../run.js';
import { judge, type Ruling } from './judging.js';
import { isKnownFlake } from './odds.js';
import { sumOf } from './statistics.js';
import { onsetOf, tracksOf, type Streak, type Track } from './streaks.js';
import { timelineOf, type Timeline } from './timeline.js';

/** A history with every streak of failures judged, as of its last run. */
export interface Analysis {
  readonly history: History;
  readonly home: string | undefined;
  readonly timeline: Timeline;
  readonly tracks: readonly Track[];
  readonly rulings: ReadonlyMap<Streak, Ruling>;
}

const refs = new WeakMap<TestRun, RunRef>();

export function analyse(history: History, home: string | undefined): Analysis {
  const timeline = timelineOf(history, home);
  const tracks = tracksOf(history, timeline);
  let rulings = judge(history, timeline, tracks);
  if (tracks.filter((track) => joinChangingErrors(track, rulings)).length > 0)
    rulings = judge(history, timeline, tracks);
  return { history, home, timeline, tracks, rulings };
}

export function runAt({ history }: Analysis, at: number): TestRun {
  return history.runs[at]!.run;
}

export function refAt(analysis: Analysis, at: number): RunRef {
  const run = runAt(analysis, at);
  return refs.getOrInsertComputed(run, () => refOf(run));
}

export function ranOn(analysis: Analysis, streak: Streak, branch: string | undefined): boolean {
  return (runAt(analysis, onsetOf(streak)).branch ?? analysis.home) === branch;
}

export function lacksHome({ timeline }: Analysis): boolean {
  return !timeline.lines.some(({ role }) => role === 'home');
}

/**
 * Whether an open streak may have begun before the history does: no pass precedes it, and its test was there in the
 * first `oldest` runs.
 */
export function mayBeginEarlier({ rulings, timeline }: Analysis, oldest: number): boolean {
  return [...rulings.keys()].some(({ track, line, lastGood, endedAt, hits }) => {
    if (lastGood !== undefined || (endedAt !== undefined && hits.at(-1)!.at !== line.steps.at(-1)!.at)) return false;
    if (line.role !== 'home' && line.steps.at(-1)!.at < timeline.newest) return false;
    return track.statuses
      .subarray(0, oldest)
      .some((status, at) => status !== 0 && timeline.environments[at] === line.environment);
  });
}

/**
 * A broken test's error may change while it stays broken. Joins such streaks, so that the break keeps its start, but
 * leaves out the test's flakes, outages, and a lone failure just before a steady one. Says whether it joined any.
 */
function joinChangingErrors(track: Track, rulings: ReadonlyMap<Streak, Ruling>): boolean {
  if (track.ways.length < 2) return false;
  const unexplained = track.streaks.filter((streak) => {
    const { likeliest, facts } = rulings.get(streak)!;
    return likeliest === 'regression' || (likeliest === 'flaky' && !facts.sameCodePass && !isKnownFlake(facts));
  });
  const absorbed = new Set<Streak>();
  for (const onLine of Map.groupBy(unexplained, ({ line }) => line).values()) {
    for (const stretch of Map.groupBy(onLine, ({ endedAt }) => endedAt).values()) {
      if (stretch[0]!.hits.length === 1 && (stretch[1]?.hits.length ?? 0) > 1) stretch.shift();
      if (stretch.length < 2 || sumOf(stretch, ({ hits }) => hits.length) < 3) continue;
      const [first, ...later] = stretch as [Streak, ...Streak[]];
      for (const streak of later) {
        first.hits.push(...streak.hits);
        first.repeats += streak.repeats;
        absorbed.add(streak);
      }
      first.hits.sort((a, b) => a.at - b.at);
    }
  }
  track.streaks = track.streaks.filter((streak) => !absorbed.has(streak));
  return absorbed.size > 0;
}
