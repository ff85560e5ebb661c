import type { BugTracker } from '../../src/ports/bug-tracker.js';

export function fakeBugTracker(): BugTracker {
  const bugs = new Map();
  const reported = new Map();
  const project = {
    id: 'fake',
    get: async (key) => bugs.get(key),
    find: async (wanted) =>
      [...bugs.values()].filter(({ fingerprints }) => fingerprints.some((one) => wanted.includes(one))),
    async create({ title, fingerprints, sightings }) {
      const key = `FAKE-${bugs.size + 1}`;
      reported.set(key, [...sightings]);
      return bugs.set(key, { key, title, fingerprints, state: 'open' }).get(key);
    },
    sightings: async ({ key }) => reported.get(key),
    comment: async ({ key }, _prose, sightings) => void reported.get(key).push(...sightings),
    move: async ({ key }, state) => Boolean(bugs.set(key, { ...bugs.get(key), state })),
  };
  return { name: 'Fake', lacks: [], mayHaveWorked: () => false, open: async () => project };
}
