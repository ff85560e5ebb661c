import { PASSED, type History } from '../history.js';
import type { TestRun } from '../run.js';
import { isOutside } from './error-kind.js';
import type { Chances, Explanation, Verdict } from './findings.js';
import { isTestFile } from './frames.js';
import { entry, groupBy } from './grouping.js';
import { chancesOf, type Facts } from './odds.js';
import { classOf } from './signature.js';
import { sumOf } from './statistics.js';
import { lastHit, onsetOf, tracksOf, type Streak, type Track } from './streaks.js';
import { timelineOf, type Timeline } from './timeline.js';

/** Streaks that began in one run with one symptom. */
export interface Wave {
  readonly streaks: readonly Streak[];
  readonly classes: number;
  readonly breadth: number;
  readonly sharedFrame: boolean;
}

export interface Ruling {
  readonly verdict: Verdict;
  readonly likeliest: Explanation;
  readonly facts: Facts;
  readonly wave: Wave;
  /** The outage or build error that began in the same run, if it explains this streak too. */
  readonly follows?: Streak;
  /** The home branch's streak that this one, on another branch, merely shares. */
  readonly inherits?: Streak;
}

/** A history with every streak of failures judged, as of its last run. */
export interface Analysis {
  readonly history: History;
  readonly home: string | undefined;
  readonly timeline: Timeline;
  readonly tracks: readonly Track[];
  readonly rulings: ReadonlyMap<Streak, Ruling>;
}

/** The least chance at which a verdict is given. */
const DECIDED = 0.7;
/** Three unrelated tests. */
export const WIDE = 2;
/** What is expected of a suite before it shows its own habits. So many passes of the test halve it. */
const FLAKES_PER_BREAK = 2;
const QUIET_PASSES = 10;
/** Tests that share only a generic message need not share a cause. */
const GENERIC_WEIGHT = 1 / 3;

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

export function ranOn(analysis: Analysis, streak: Streak, branch: string | undefined): boolean {
  return (runAt(analysis, onsetOf(streak)).branch ?? analysis.home) === branch;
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

function likeliestOf({ regression, flaky, outage }: Chances): Explanation {
  return regression >= flaky && regression >= outage ? 'regression' : flaky >= outage ? 'flaky' : 'outage';
}

/** A branch's or an edit's own breakage says nothing about the test, unless the same code also passed. */
export function speaksForTest(streak: Streak, { unreviewed }: Facts): boolean {
  return streak.sameCodePass !== undefined || (!unreviewed && streak.endedAt !== undefined);
}

/** Judges each streak by itself, then again in the light of what the others seem to be. */
function judge(history: History, timeline: Timeline, tracks: readonly Track[]): Map<Streak, Ruling> {
  const streaks = tracks.flatMap((track) => track.streaks);
  const waves = wavesOf(streaks, history);
  const alone = new Map<Streak, Facts>();
  for (const track of tracks) {
    const passes = new Map<string, number>();
    for (const streak of track.streaks) {
      const { environment } = streak.line;
      const count = entry(passes, environment, () => passesIn(track, timeline, environment));
      alone.set(streak, ownFacts(streak, waves.get(streak)!, count, history, timeline));
      streak.chances = chancesOf(alone.get(streak)!);
    }
  }

  const leads = leadsOf(streaks, waves);
  for (const streak of streaks) {
    const lead = leads.get(onsetOf(streak));
    if (!lead || waves.get(lead) === waves.get(streak)) continue;
    alone.set(streak, { ...alone.get(streak)!, beside: lead.way.signature.kind === 'build' ? 'build' : 'outage' });
    streak.chances = chancesOf(alone.get(streak)!);
  }

  const firsts = tracks.flatMap((track) => {
    const telling = track.streaks.filter((streak) => speaksForTest(streak, alone.get(streak)!));
    return [...groupBy(telling, ({ way }) => way).values()].map(([first]) => first!);
  });
  const suite = habitsOf(firsts, waves);
  const informed = new Map<Streak, Facts>();
  for (const track of tracks) {
    const records = recordsOf(track, alone);
    for (const streak of track.streaks) {
      const own = alone.get(streak)!;
      informed.set(streak, {
        ...own,
        ...records(streak),
        flakesPerBreak: (suite.flakes + FLAKES_PER_BREAK / (1 + own.passes / QUIET_PASSES)) / (suite.breaks + 1),
      });
    }
  }

  const rulings = new Map<Streak, Ruling>();
  for (const [streak, facts] of informed) {
    streak.chances = chancesOf(facts);
    const likeliest = likeliestOf(streak.chances);
    const explained = likeliest === (facts.beside === 'build' ? 'regression' : facts.beside);
    const follows = explained && !speaksForItself(facts) ? leads.get(onsetOf(streak)) : undefined;
    rulings.set(streak, { verdict: verdictOf(streak, facts), likeliest, facts, wave: waves.get(streak)!, follows });
  }
  for (const streak of streaks) inherit(streak, rulings);
  return rulings;
}

/** How many of the suite's new failures were flakes, and how many breaks. Each round weighs the doubtful by the last. */
function habitsOf(firsts: readonly Streak[], waves: ReadonlyMap<Streak, Wave>): { flakes: number; breaks: number } {
  let habits = { flakes: 0, breaks: 0 };
  for (let round = 0; round < 3; round++) {
    const ratio = (habits.flakes + 1) / (habits.breaks + 1);
    habits = { flakes: 0, breaks: 0 };
    for (const streak of firsts) {
      const { flaky, regression, outage } = streak.chances;
      const share = 1 / waves.get(streak)!.streaks.length / (flaky * ratio + regression + outage);
      habits.flakes += share * flaky * ratio;
      habits.breaks += share * regression;
    }
  }
  return habits;
}

function speaksForItself({ beside, kind }: Facts): boolean {
  return beside === 'outage' ? isOutside(kind) : kind !== 'blank' && kind !== 'infrastructure';
}

function verdictOf({ chances }: Streak, facts: Facts): Verdict {
  const likeliest = likeliestOf(chances);
  if (chances[likeliest] < DECIDED) return 'undecided';
  // Other tests' habits are no ground to wave a failure through, and a test run alone may lack what others set up.
  if (likeliest === 'flaky' && !facts.sameCodePass && facts.knownFlakes < 0.5) return 'undecided';
  return likeliest === 'regression' && facts.onlyFiltered ? 'undecided' : likeliest;
}

function passesIn({ statuses }: Track, { environments }: Timeline, environment: string): number {
  let count = 0;
  for (let at = 0; at < statuses.length; at++) if (statuses[at] === PASSED && environments[at] === environment) count++;
  return count;
}

function ownFacts(streak: Streak, wave: Wave, passes: number, { runs }: History, { codes }: Timeline): Facts {
  const { hits, line } = streak;
  return {
    kind: streak.way.signature.kind,
    runs: hits.length,
    codeChanges: sumOf(hits.keys(), (i) => Number(i > 0 && codes[hits[i]!.at] !== codes[hits[i - 1]!.at])),
    repeats: streak.track.failsAlone ? 0 : streak.repeats,
    ended: streak.endedAt !== undefined,
    sameCodePass: streak.sameCodePass,
    passes,
    knownFlakes: 0,
    knownFailures: 0,
    otherFlakyWays: 0,
    flakesPerBreak: 1,
    unreviewed: line.role !== 'home' || hits.every(({ at }) => runs[at]!.run.dirty !== undefined),
    onlyFiltered: hits.every(({ at }) => runs[at]!.run.scope !== 'full'),
    breadth: wave.breadth,
    sharedFrame: wave.sharedFrame,
    struckBefore: false,
    beside: undefined,
  };
}

type Record = Pick<Facts, 'knownFlakes' | 'knownFailures' | 'otherFlakyWays' | 'struckBefore'>;

/** What a test's other streaks say of each one. */
function recordsOf(track: Track, facts: ReadonlyMap<Streak, Facts>): (streak: Streak) => Record {
  const flakes = (streak: Streak): number => (speaksForTest(streak, facts.get(streak)!) ? streak.chances.flaky : 0);
  const failures = (streak: Streak): number => flakes(streak) * (streak.hits.length + streak.repeats);
  const strikes = (streak: Streak): number => {
    const { breadth, runs } = facts.get(streak)!;
    return Number(breadth >= WIDE && runs <= 2 && speaksForTest(streak, facts.get(streak)!));
  };
  const ways = new Map(
    [...groupBy(track.streaks, ({ way }) => way)].map(([way, streaks]) => [
      way,
      { flakes: sumOf(streaks, flakes), failures: sumOf(streaks, failures) },
    ]),
  );
  const flakyWays = sumOf(ways.values(), (way) => Math.min(1, way.flakes));
  const allStrikes = sumOf(track.streaks, strikes);
  return (streak) => {
    const way = ways.get(streak.way)!;
    return {
      knownFlakes: Math.max(0, way.flakes - flakes(streak)),
      knownFailures: Math.max(0, way.failures - failures(streak)),
      otherFlakyWays: flakyWays - Math.min(1, way.flakes),
      struckBefore: facts.get(streak)!.breadth >= WIDE && allStrikes > strikes(streak),
    };
  };
}

function wavesOf(streaks: readonly Streak[], { runs }: History): Map<Streak, Wave> {
  const waves = new Map<Streak, Wave>();
  for (const alike of groupBy(streaks, ({ way }) => way.symptom).values()) {
    const onsets = groupBy(alike, onsetOf);
    // A symptom that starts somewhere in most runs, such as a bare time-out, hits several tests at once by chance.
    const sizes = [...onsets.values()].map(({ length }) => length).sort((a, b) => b - a);
    const inMiddleRun = onsets.size > 2 ? (sizes[runs.length >> 1] ?? 0) : 0;
    const usual = Math.max(inMiddleRun, -Math.log(1 - (onsets.size - 1) / runs.length));
    for (const members of onsets.values()) {
      const classes = members.length === 1 ? 1 : new Set(members.map(({ track }) => classOf(track.id))).size;
      const spread = classes - 1 + Math.min(1, (members.length - classes) / 4);
      const { top, kind, generic } = members[0]!.way.signature;
      const beyondChance = Math.max(0, spread - Math.min(3 * usual, usual + 3 * Math.sqrt(usual)));
      const sharedFrame =
        members.length > 1 &&
        top !== undefined &&
        !isOutside(kind) &&
        !isTestFile(top.file) &&
        members.every(({ way }) => way.signature.top?.file === top.file);
      const breadth = generic && !isOutside(kind) ? beyondChance * GENERIC_WEIGHT : beyondChance;
      const wave = { streaks: members, classes, breadth, sharedFrame };
      for (const streak of members) waves.set(streak, wave);
    }
  }
  return waves;
}

/** For each run, the build error or else the widest outage that began in it. */
function leadsOf(streaks: readonly Streak[], waves: ReadonlyMap<Streak, Wave>): Map<number, Streak> {
  const rank = (streak: Streak | undefined): number => {
    if (!streak) return 0;
    if (streak.way.signature.kind === 'build') return streak.chances.regression >= DECIDED ? Infinity : 0;
    const size = waves.get(streak)!.streaks.length;
    return streak.chances.outage >= DECIDED && size > 1 ? size : 0;
  };
  const leads = new Map<number, Streak>();
  for (const streak of streaks) if (rank(streak) > rank(leads.get(onsetOf(streak)))) leads.set(onsetOf(streak), streak);
  return leads;
}

function inherit(streak: Streak, rulings: Map<Streak, Ruling>): void {
  if (streak.line.role === 'home' || streak.sameCodePass) return;
  const source = streak.track.streaks.find(
    (other) =>
      other.line.role === 'home' &&
      other.line.environment === streak.line.environment &&
      other.way === streak.way &&
      onsetOf(other) < lastHit(streak).at &&
      (other.endedAt ?? Infinity) > onsetOf(streak) &&
      ['regression', 'outage'].includes(rulings.get(other)!.verdict),
  );
  if (!source) return;
  streak.chances = source.chances;
  rulings.set(streak, { ...rulings.get(source)!, inherits: source });
}

/**
 * A broken test's error may change while it stays broken. Joins such streaks, so that the break keeps its start, but
 * leaves out the test's flakes, outages, and a lone failure just before a steady one. Says whether it joined any.
 */
function joinChangingErrors(track: Track, rulings: ReadonlyMap<Streak, Ruling>): boolean {
  if (track.ways.length < 2) return false;
  const unexplained = track.streaks.filter((streak) => {
    const { likeliest, facts } = rulings.get(streak)!;
    return likeliest === 'regression' || (likeliest === 'flaky' && !facts.sameCodePass && facts.knownFlakes < 0.5);
  });
  const absorbed = new Set<Streak>();
  for (const onLine of groupBy(unexplained, ({ line }) => line).values()) {
    for (const stretch of groupBy(onLine, ({ endedAt }) => endedAt).values()) {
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
