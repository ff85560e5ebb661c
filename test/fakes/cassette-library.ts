/** Cassettes in memory. `record` stands for a suite that writes one. */
export function fakeCassetteLibrary() {
  let tapes = new Map();
  const cassetteOf = (name) => ({ name, path: `cassettes/${name}.har`, format: 'har', bytes: 1, recordedAt: 1 });
  const empty = { headers: [], bytes: 0 };
  return {
    record: (name, url) => void tapes.set(name, url),
    list: async () => [...tapes.keys()].sort().map(cassetteOf),
    read: async ({ name }) => [{ method: 'GET', url: tapes.get(name), status: 200, request: empty, response: empty }],
    remove: async ({ name }) => void tapes.delete(name),
    async backUp() {
      const before = new Map(tapes);
      return {
        async restore(kept) {
          const changed = [...before].filter(([name, url]) => name !== kept?.name && tapes.get(name) !== url);
          tapes = new Map([...tapes, ...changed]);
          return changed.map(([name]) => cassetteOf(name).path).sort();
        },
      };
    },
  };
}

/** A HAR file. Each entry is an address, or the fields to lay over a plain request and response. */
export function harOf(...entries) {
  const entryOf = ({ request, response }) => ({
    startedDateTime: '2024-03-01T10:00:00.000Z',
    request: { method: 'GET', url: 'https://shop.example/', headers: [], ...request },
    response: { status: 200, headers: [], content: { size: 0 }, ...response },
  });
  return {
    log: {
      version: '1.2',
      entries: entries.map((entry) => entryOf(typeof entry === 'string' ? { request: { url: entry } } : entry)),
    },
  };
}
