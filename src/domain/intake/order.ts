import { countingPart, numbersIn, pathFacts, patternOf } from './path-facts.js';

/** A run's place among those that are numbered in the same way. Positions sort as plain text. */
export type Rank = readonly [series: string, position: string];

const padded = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(20, '0'));
const sortable = (text: string): string => padded(text.toLowerCase());

/** "build-9" comes before "build-10". A collator would cost more than all the sorting. */
export function inNaturalOrder<T>(items: readonly T[], nameOf: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, key: padded(nameOf(item)) }))
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)))
    .map(({ item }) => item);
}

/** Sorts by the first key that differs, in any letter case. */
export function sortNaturally<T>(items: readonly T[], keysOf: (item: T) => readonly string[]): T[] {
  return inNaturalOrder(items, (item) => keysOf(item).join('\0').toLowerCase());
}

/** From the build that a report or its path names, else from the path's numbers. */
export function rankOf(path: string, statedBuild?: string): Rank | undefined {
  const { build: named, branch = '' } = pathFacts(path);
  const build = statedBuild ?? named;
  if (build !== undefined) return [`${branch} ${patternOf(build)}`, sortable(build)];
  const names = countingPart(path).split('/');
  const alone = names.findLastIndex((name) => numbersIn(name).length > 0);
  const last = alone >= 0 ? alone : names.findLastIndex((name) => /\d/.test(name));
  if (last < 0) return undefined;
  const stem = names.slice(0, last + 1).join('/');
  const numbers = alone >= 0 ? numbersIn(stem) : stem.match(/\d+/g)!;
  return [`${' '.repeat(numbers.length)}${patternOf(names[last]!)}`, sortable(numbers.join(' '))];
}
