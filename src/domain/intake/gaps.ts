import { groupsOf } from '../analysis/grouping.js';
import type { Problem } from '../report.js';
import { runLabel, type RunPart, type TestRun } from '../run.js';
import { plural, someOf } from '../text.js';
import { countingPart, isClassFile, patternOf, SHARD, SHARD_NUMBER } from './path-facts.js';

/** A whole run just before the one at hand, and larger. */
export interface Precedent {
  readonly run: TestRun;
  readonly parts: readonly RunPart[];
}

/** What shows that a part of the run has not arrived. `precedents` are all the whole runs just before it, or none. */
export function gapsIn(parts: readonly RunPart[], precedents: readonly Precedent[]): Problem[] {
  const stated = parts.some(({ shard }) => shard) ? statedGaps(parts) : skippedNumbers(parts);
  const messages = stated.length > 0 || parts.every(({ shard }) => shard) ? stated : shrinkage(parts, precedents);
  return messages.map((message) => ({ kind: 'damaged', message }));
}

function absent(present: Iterable<number>, first: number, last: number): string[] {
  const known = new Set(present);
  return Array.from({ length: last - first + 1 }, (_, i) => first + i)
    .filter((n) => !known.has(n))
    .map(String);
}

function sayMissing(missing: readonly string[], of: string): string[] {
  if (missing.length === 0) return [];
  return [
    missing.length === 1 ? `Shard ${missing[0]}${of} is missing.` : `Shards ${someOf(missing)}${of} are missing.`,
  ];
}

/** Each set of shards has its own size: 3 of the unit tests, say, and 8 of the browser tests. */
function statedGaps(parts: readonly RunPart[]): string[] {
  const shards = parts.flatMap(({ name, shard }) =>
    shard ? { ...shard, set: patternOf(name.slice(0, Math.max(0, name.search(SHARD)))) } : [],
  );
  return groupsOf(shards, ({ total }) => total).flatMap((sameSize) => {
    const { total } = sameSize[0]!;
    const lacking = (some: typeof shards): string[] => {
      const indexes = some.map(({ index }) => index);
      return indexes.includes(0) ? absent(indexes, 0, total - 1) : absent(indexes, 1, total);
    };
    // Sets of one size are told apart by name, once one of them is whole under a single name.
    const bySet = groupsOf(sameSize, ({ set }) => set).map(lacking);
    const missing = bySet.some(({ length }) => length === 0) ? bySet : [lacking(sameSize)];
    return missing.flatMap((numbers) => sayMissing(numbers, ` of ${total}`));
  });
}

/** shard-1 and shard-3, or junit-1, junit-2 and junit-4. */
function skippedNumbers(parts: readonly RunPart[]): string[] {
  const series = groupsOf(
    parts.filter(({ name, leg }) => !leg && (SHARD_NUMBER.test(name) || !isClassFile(name))),
    ({ name }) => (SHARD_NUMBER.test(name) ? 'named' : patternOf(name)),
  );
  return series.flatMap((members) => {
    const named = members.flatMap(({ name }) => SHARD_NUMBER.exec(name)?.[1] ?? []).map(Number);
    if (named.length > 0)
      return sayMissing(
        absent(
          named,
          1,
          named.reduce((a, b) => Math.max(a, b)),
        ),
        '',
      );
    const rows = members.map(({ name }) => countingPart(name).match(/\d+/g)?.map(Number) ?? []);
    const varying = rows[0]!.flatMap((number, i) => (rows.some((row) => row[i] !== number) ? i : []));
    const numbers = varying.length === 1 ? rows.map((row) => row[varying[0]!] ?? 0).sort((a, b) => a - b) : [];
    // Numbers that start high or lie far apart are names, not a count.
    const isCount = numbers[0]! <= 1 && numbers.at(-1)! < 2 * numbers.length;
    return isCount ? sayMissing(absent(numbers, 1, numbers.at(-1)!), '') : [];
  });
}

/** Where nothing says how many parts there should be, the runs before do. Sharding anew loses parts, but no tests. */
function shrinkage(parts: readonly RunPart[], precedents: readonly Precedent[]): string[] {
  const filled = (some: readonly RunPart[]): RunPart[] => some.filter(({ tests }) => tests);
  const testsIn = (some: readonly RunPart[]): number => some.reduce((sum, { tests = 0 }) => sum + tests, 0);
  const [arrived, tests] = [filled(parts).length, testsIn(parts)];
  const fallsShort = (precedent: Precedent): boolean => {
    const before = filled(precedent.parts);
    const [lostParts, lostTests] = [before.length - arrived, testsIn(before) - tests];
    if (lostParts <= 0) return false;
    const areNamedShards = before.every(({ name, shard }) => shard ?? SHARD_NUMBER.test(name));
    // Classes come and go with the code, so it takes several.
    if (!areNamedShards && before.some(({ name }) => isClassFile(name)))
      return lostParts >= 3 && lostTests * 4 >= testsIn(before);
    const areNumbered = before.length <= 16 && new Set(before.map(({ name }) => patternOf(name))).size === 1;
    if (areNamedShards || areNumbered) return before.some(({ tests = 0 }) => lostTests * 2 >= tests);
    return precedents.length > 1 && lostTests * 10 >= testsIn(before);
  };
  // A part that cannot be read has a problem of its own.
  if (arrived === 0 || parts.some(({ tests, problems }) => !tests && problems)) return [];
  if (precedents.length === 0 || !precedents.every(fallsShort)) return [];
  const { run, parts: before } = precedents[0]!;
  return [
    `A shard or report seems to be missing: there ${arrived === 1 ? 'is' : 'are'} ${plural(arrived, 'report')} with ${plural(tests, 'test')}, where ${runLabel(run)} had ${filled(before).length} with ${testsIn(before)}.`,
  ];
}

/** How many shards a run has: those that are numbered, else its separate imports, else its reports. */
export function shardsIn(parts: readonly RunPart[]): number {
  const filled = parts.filter(({ tests = 1 }) => tests > 0);
  const count = (keys: readonly unknown[]): number => new Set(keys).size;
  const numbered = filled.flatMap(({ name, shard }) => shard?.index ?? SHARD_NUMBER.exec(name)?.[1] ?? []);
  if (numbered.length > 0) return count(numbered.map(Number));
  const imports = count(filled.flatMap(({ batch }) => batch ?? []));
  if (imports > 1) return imports;
  // One job writes a folder of classes.
  return count(filled.map(({ name }, i) => (isClassFile(name) ? name.slice(0, name.lastIndexOf('/') + 1) : i)));
}
