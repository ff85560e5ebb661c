export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) entry(groups, keyOf(item), (): T[] => []).push(item);
  return groups;
}

export function groupsOf<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[][] {
  return [...groupBy(items, keyOf).values()];
}

/** The value under a key, made on first use. */
export function entry<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  create: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

/** The distinct values, the commonest first. */
export function byFrequency<T>(values: Iterable<T>): T[] {
  return [...groupBy(values, (value) => value)].sort((a, b) => b[1].length - a[1].length).map(([value]) => value);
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
    for (const key of keysOf(item)) parent[rootOf(i)] = rootOf(entry(holders, key, () => i));
  });
  return [...groupBy(items.keys(), rootOf).values()].map((members) => members.map((i) => items[i]!));
}

const MOST_REMEMBERED = 10_000;

/** Remembers recent answers, since the same texts come back run after run. */
export function remembering<V>(compute: (key: string) => V): (key: string) => V {
  const known = new Map<string, V>();
  return (key) => {
    if (known.size >= MOST_REMEMBERED) known.clear();
    return entry(known, key, () => compute(key));
  };
}
