/** Fixtures in memory. `write` stands for an edit to the file. */
export function fakeFixtureStore(entities = {}) {
  let current = entities;
  return {
    entities: async () => new Map(Object.entries(current)),
    write: (next) => void (current = next),
  };
}
