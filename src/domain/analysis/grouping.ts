export function groupsOf<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[][] {
  return [...Map.groupBy(items, keyOf).values()];
}

/** The distinct values, the commonest first. */
export function byFrequency<T>(values: Iterable<T>): T[] {
  return [...Map.groupBy(values, (value) => value)].sort((a, b) => b[1].length - a[1].length).map(([value]) => value);
}

/** Items that share a key, directly or through others, end up in one group. Order is kept. */
export function linkedGroups<T>(items: readonly T[], keysOf: (item: T) => Iterable<unknown>): T[][] {
  const parent = items.map((_, i) => i);
  const rootOf = (start: number): number => {
    let i = start;
    while (parent[i] !== i) i = parent[i] = parent[parent[i]!]!;
    return i;
  };
  const holders = new Map<unknown, number>();
  items.forEach((item, i) => {
    for (const key of keysOf(item)) parent[rootOf(i)] = rootOf(holders.getOrInsert(key, i));
  });
  return groupsOf(items.keys(), rootOf).map((members) => members.map((i) => items[i]!));
}

const MOST_REMEMBERED = 10_000;

/** Remembers recent answers, since the same texts come back run after run. */
export function remembering<V>(compute: (key: string) => V): (key: string) => V {
  const known = new Map<string, V>();
  return (key) => {
    if (known.size >= MOST_REMEMBERED) known.clear();
    return known.getOrInsertComputed(key, compute);
  };
}
