import { PASSED, type History } from '../history.js';
import { isOutside } from './error-kind.js';
import type { Chances, Explanation, Verdict } from './findings.js';
import { groupsOf } from './grouping.js';
import { chancesOf, flakesPerBreak, isKnownFlake, type Facts, type Habits } from './odds.js';
import { sumOf } from './statistics.js';
import { lastHit, onsetOf, type Streak, type Track } from './streaks.js';
import type { Timeline } from './timeline.js';
import { wavesOf, WIDE, type Wave } from './waves.js';

export interface Ruling {
  readonly streak: Streak;
  readonly wave: Wave;
  readonly facts: Facts;
  chances: Chances;
  likeliest: Explanation;
  verdict: Verdict;
  /** The outage or build error that began in the same run, if it explains this streak too. */
  follows?: Streak;
  /** The home branch's streak that this one, on another branch, merely shares. */
  inherits?: Streak;
}

/** The least chance at which a verdict is given. */
const DECIDED = 0.7;
/** The most runs that a failure lasts and still counts as a passing one. */
const BRIEF = 2;
/** V8 would store a plain 0 as an integer, and rebuild every streak's facts at the first fraction. */
const NONE_YET = -0;

/** Judges each streak by itself, then in the light of its run, of its test's other streaks and of the suite's habits. */
export function judge(history: History, timeline: Timeline, tracks: readonly Track[]): Map<Streak, Ruling> {
  const rulings = new Map<Streak, Ruling>();
  const passes = new Map<Track, Map<string, number>>();
  for (const wave of wavesOf(
    tracks.flatMap(({ streaks }) => streaks),
    history.runs.length,
  )) {
    for (const streak of wave.streaks) {
      const counts = passes.getOrInsertComputed(streak.track, () => passesByEnvironment(streak.track, timeline));
      const facts = ownFacts(streak, wave, counts.get(streak.line.environment) ?? 0, history, timeline);
      const chances = chancesOf(facts);
      rulings.set(streak, {
        streak,
        wave,
        facts,
        chances,
        likeliest: likeliestOf(chances),
        verdict: 'undecided',
        follows: undefined,
        inherits: undefined,
      });
    }
  }

  const leads = leadsOf(rulings.values());
  for (const ruling of rulings.values()) {
    const lead = leads.get(onsetOf(ruling.streak));
    if (!lead || lead.wave === ruling.wave) continue;
    ruling.facts.beside = lead.facts.kind === 'build' ? 'build' : 'outage';
    ruling.chances = chancesOf(ruling.facts);
  }

  const habits = habitsOf(tracks.flatMap(({ streaks }) => addRecord(streaks.map((streak) => rulings.get(streak)!))));
  for (const ruling of rulings.values()) {
    const { facts, streak } = ruling;
    facts.flakesPerBreak = flakesPerBreak(habits, facts.passes);
    ruling.chances = chancesOf(facts);
    ruling.likeliest = likeliestOf(ruling.chances);
    ruling.verdict = verdictOf(ruling);
    if (merelyFollows(ruling)) ruling.follows = leads.get(onsetOf(streak))!.streak;
  }
  for (const streak of rulings.keys()) inherit(streak, rulings);
  return rulings;
}

/** A branch's or an edit's own breakage says nothing about the test, unless the same code also passed. */
export function speaksForTest({ sameCodePass, unreviewed, ended }: Facts): boolean {
  return sameCodePass !== undefined || (ended && !unreviewed);
}

function likeliestOf({ regression, flaky, outage }: Chances): Explanation {
  return regression >= flaky && regression >= outage ? 'regression' : flaky >= outage ? 'flaky' : 'outage';
}

function verdictOf({ chances, likeliest, facts }: Ruling): Verdict {
  if (chances[likeliest] < DECIDED) return 'undecided';
  // Other tests' habits are no ground to wave a failure through, and a test run alone may lack what others set up.
  if (likeliest === 'flaky' && !facts.sameCodePass && !isKnownFlake(facts)) return 'undecided';
  return likeliest === 'regression' && facts.onlyFiltered ? 'undecided' : likeliest;
}

function merelyFollows({ likeliest, facts: { beside, kind } }: Ruling): boolean {
  if (beside === 'outage') return likeliest === 'outage' && !isOutside(kind);
  return beside === 'build' && likeliest === 'regression' && (kind === 'blank' || kind === 'infrastructure');
}

function passesByEnvironment({ statuses }: Track, { lines }: Timeline): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { environment, steps } of lines) {
    let count = counts.get(environment) ?? 0;
    for (const { at, repeats } of steps) {
      if (statuses[at] === PASSED) count++;
      for (const repeat of repeats) if (statuses[repeat] === PASSED) count++;
    }
    counts.set(environment, count);
  }
  return counts;
}

function ownFacts(streak: Streak, wave: Wave, passes: number, { runs }: History, { codes }: Timeline): Facts {
  const { hits, line } = streak;
  let codeChanges = 0;
  for (let i = 1; i < hits.length; i++) if (codes[hits[i]!.at] !== codes[hits[i - 1]!.at]) codeChanges++;
  return {
    kind: streak.way.signature.kind,
    runs: hits.length,
    codeChanges,
    repeats: streak.track.failsAlone ? 0 : streak.repeats,
    ended: streak.endedAt !== undefined,
    sameCodePass: streak.sameCodePass,
    passes,
    unreviewed: line.role !== 'home' || hits.every(({ at }) => runs[at]!.run.dirty !== undefined),
    onlyFiltered: hits.every(({ at }) => runs[at]!.run.scope !== 'full'),
    breadth: wave.breadth,
    sharedFrame: wave.sharedFrame,
    beside: undefined,
    knownFlakes: NONE_YET,
    knownFailures: NONE_YET,
    knownBreaks: NONE_YET,
    otherFlakyWays: NONE_YET,
    struckBefore: false,
    flakesPerBreak: undefined,
  };
}

/** For each run, the build error or else the widest outage that began in it. */
function leadsOf(rulings: Iterable<Ruling>): Map<number, Ruling> {
  const rank = ({ facts, chances, wave }: Ruling): number => {
    if (facts.kind === 'build') return chances.regression >= DECIDED ? Infinity : 0;
    return chances.outage >= DECIDED ? wave.streaks.length - 1 : 0;
  };
  const leads = new Map<number, Ruling>();
  for (const ruling of rulings) {
    const lead = leads.get(onsetOf(ruling.streak));
    if (rank(ruling) > (lead ? rank(lead) : 0)) leads.set(onsetOf(ruling.streak), ruling);
  }
  return leads;
}

/** Tells each of a test's streaks what the others say. Returns the first telling one of each way. */
function addRecord(rulings: readonly Ruling[]): Ruling[] {
  const flakes = ({ facts, chances }: Ruling): number => (speaksForTest(facts) ? chances.flaky : 0);
  const breaks = ({ facts, chances }: Ruling): number => (speaksForTest(facts) ? chances.regression : 0);
  const failures = (ruling: Ruling): number => flakes(ruling) * (ruling.facts.runs + ruling.streak.repeats);
  const strikes = ({ facts }: Ruling): number =>
    Number(facts.breadth >= WIDE && facts.runs <= BRIEF && speaksForTest(facts));
  const ways = groupsOf(rulings, ({ streak }) => streak.way);
  const flakyWays = sumOf(ways, (way) => Math.min(1, sumOf(way, flakes)));
  const allStrikes = sumOf(rulings, strikes);
  for (const way of ways) {
    const [wayFlakes, wayFailures, wayBreaks] = [sumOf(way, flakes), sumOf(way, failures), sumOf(way, breaks)];
    for (const ruling of way) {
      const { facts } = ruling;
      facts.knownFlakes = Math.max(0, wayFlakes - flakes(ruling));
      facts.knownFailures = Math.max(0, wayFailures - failures(ruling));
      // Where the same failure also comes and goes as a flake, its long streaks were bad spells.
      facts.knownBreaks = Math.max(0, wayBreaks - breaks(ruling) - facts.knownFlakes);
      facts.otherFlakyWays = flakyWays - Math.min(1, wayFlakes);
      facts.struckBefore = facts.breadth >= WIDE && allStrikes > strikes(ruling);
    }
  }
  return ways.flatMap((way) => way.find(({ facts }) => speaksForTest(facts)) ?? []);
}

/** Each round weighs the doubtful cases by the habits that the last one found. A wave counts once. */
function habitsOf(firsts: readonly Ruling[]): Habits {
  let habits = { flakes: 0, breaks: 0 };
  for (let round = 0; round < 3; round++) {
    const ratio = (habits.flakes + 1) / (habits.breaks + 1);
    habits = { flakes: 0, breaks: 0 };
    for (const { chances, wave } of firsts) {
      const share = 1 / wave.streaks.length / (chances.flaky * ratio + chances.regression + chances.outage);
      habits.flakes += share * chances.flaky * ratio;
      habits.breaks += share * chances.regression;
    }
  }
  return habits;
}

function inherit(streak: Streak, rulings: Map<Streak, Ruling>): void {
  if (streak.line.role === 'home' || streak.sameCodePass) return;
  const source = streak.track.streaks.find(
    (other) =>
      other.way === streak.way &&
      other.line.role === 'home' &&
      other.line.environment === streak.line.environment &&
      onsetOf(other) < lastHit(streak).at &&
      (other.endedAt ?? Infinity) > onsetOf(streak) &&
      ['regression', 'outage'].includes(rulings.get(other)!.verdict),
  );
  if (source) rulings.set(streak, { ...rulings.get(source)!, streak, inherits: source });
}
