import type { Analysis } from './analysis.js';
import { isOutside } from './error-kind.js';
import { groupsOf, linkedGroups } from './grouping.js';
import { isKnownFlake } from './odds.js';
import { digest, fingerprint } from './signature.js';
import { similarGroups } from './similarity.js';
import { onsetOf, type Hit, type Streak } from './streaks.js';

const fingerprints = new WeakMap<Hit['failure'], string>();
const onsetGroups = new WeakMap<Analysis, Map<number, readonly Streak[]>>();
const families = new WeakMap<Streak, readonly Streak[]>();

export function fingerprintOf({ track }: Streak, { failure }: Hit): string {
  return fingerprints.getOrInsertComputed(failure, () => fingerprint(track.id, failure.error));
}

/** The streak that tells where this one began: its own, or the home branch's that it shares. */
export function originOf({ rulings }: Analysis, streak: Streak): Streak {
  return rulings.get(streak)!.inherits ?? streak;
}

/** The streaks that began in the same run as this one and look like it. A flake's own record explains it better. */
export function familyOf(analysis: Analysis, member: Streak): readonly Streak[] {
  const streak = originOf(analysis, member);
  if (!families.has(streak)) {
    const isFresh = (other: Streak): boolean => {
      const { inherits, likeliest, facts } = analysis.rulings.get(other)!;
      return !inherits && !(likeliest === 'flaky' && isKnownFlake(facts));
    };
    if (!isFresh(streak)) return [streak];
    const byOnset = onsetGroups.getOrInsertComputed(analysis, () =>
      Map.groupBy([...analysis.rulings.keys()].filter(isFresh), onsetOf),
    );
    const samples = byOnset
      .get(onsetOf(streak))!
      .map((one) => ({ one, id: one.track.id, error: one.hits[0]!.failure.error, symptom: one.way.symptom }));
    for (const group of similarGroups(samples)) {
      const family = group.map(({ one }) => one);
      for (const relative of family) families.set(relative, family);
    }
  }
  return families.get(streak)!;
}

/** Splits streaks into groups with one cause each. Streaks of different sorts never share one. */
export function byCause(
  analysis: Analysis,
  streaks: readonly Streak[],
  sortOf: (streak: Streak) => string,
): Streak[][] {
  const byOnset = streaks.toSorted((a, b) => onsetOf(originOf(analysis, a)) - onsetOf(originOf(analysis, b)));
  return groupsOf(byOnset, sortOf).flatMap((sameSort) => {
    const breaks = new Map<string, number>();
    // Two breaks with one error have different culprits if a test of the second passed after the first began.
    const breakOf = (print: string, origin: Streak): number => {
      if ((origin.lastGood ?? -1) >= (breaks.get(print) ?? -1)) breaks.set(print, onsetOf(origin));
      return breaks.get(print)!;
    };
    return linkedGroups(sameSort, (streak) => {
      const { follows, likeliest, wave } = analysis.rulings.get(streak)!;
      const { symptom, signature } = streak.way;
      const keys: unknown[] = [familyOf(analysis, streak)];
      if (follows) keys.push(familyOf(analysis, follows));
      if (likeliest === 'outage') keys.push(signature.generic && !isOutside(signature.kind) ? wave : symptom);
      const print = fingerprintOf(streak, streak.hits[0]!);
      keys.push(likeliest === 'regression' ? `${print} ${breakOf(print, originOf(analysis, streak))}` : print);
      if (likeliest === 'flaky') keys.push(streak.way);
      return keys;
    });
  });
}

/** Lets each fingerprint name one cause: the first to ask has it, and one left with none gets its own. */
export function fingerprintClaims(): (wanted: readonly string[], streaks: readonly Streak[]) => string[] {
  const taken = new Set<string>();
  return (wanted, streaks) => {
    const free = [...new Set(wanted)].filter((print) => !taken.has(print));
    const firstTest = streaks.reduce((first, { track }) => (track.id < first ? track.id : first), streaks[0]!.track.id);
    for (let print = wanted[0]!; free.length === 0;) {
      print = digest(print, firstTest);
      if (!taken.has(print)) free.push(print);
    }
    for (const print of free) taken.add(print);
    return free;
  };
}

/** The fingerprints of these streaks, the earliest first; ties go by spelling, so that report order plays no part. */
export function fingerprintsOf(streaks: Iterable<Streak>): string[] {
  const firstSeen = new Map<string, number>();
  for (const streak of streaks) {
    for (const hit of streak.hits) {
      const print = fingerprintOf(streak, hit);
      firstSeen.set(print, Math.min(hit.at, firstSeen.get(print) ?? Infinity));
    }
  }
  return [...firstSeen].sort((a, b) => a[1] - b[1] || (a[0] < b[0] ? -1 : 1)).map(([print]) => print);
}
