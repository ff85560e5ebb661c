import { statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { dump } from 'js-yaml';
import { createFileFixtureStore } from '../../src/adapters/driven/fixtures/file-fixture-store.js';
import { fakeFixtureStore } from '../fakes/fixture-store.js';
import { scratch } from '../support/scratch.js';

function onDisk(name, serialise) {
  const path = join(scratch({ [name]: '' }), name);
  const { atime, mtime } = statSync(path);
  return {
    ...createFileFixtureStore(path),
    write(entities) {
      writeFileSync(path, serialise(entities));
      utimesSync(path, atime, mtime);
    },
  };
}

describe.each([
  ['in memory', () => fakeFixtureStore()],
  ['in JSON', () => onDisk('data.json', JSON.stringify)],
  ['in YAML', () => onDisk('data.yml', dump)],
])('FixtureStore %s', (_, open) => {
  it('starts empty', async () => {
    expect((await open().entities()).size).toBe(0);
  });

  it('keeps entities and records in order, empty entities too', async () => {
    const store = open();
    store.write({ users: [{ id: 2 }, { id: 1 }], orders: [] });
    expect([...(await store.entities())]).toEqual([
      ['users', [{ id: 2 }, { id: 1 }]],
      ['orders', []],
    ]);
  });

  it('sees an edit that keeps the size and the time stamp', async () => {
    const store = open();
    store.write({ users: [{ id: 1 }] });
    await store.entities();
    store.write({ users: [{ id: 2 }] });
    expect((await store.entities()).get('users')).toEqual([{ id: 2 }]);
  });

  it('gives back any records as they were written', async () => {
    const store = open();
    const scalar = fc.oneof(
      fc.string({ unit: 'grapheme' }),
      fc.integer(),
      fc.boolean(),
      fc.constantFrom(null, 0.25, '007', 'no', '1', '2024-01-02'),
    );
    const record = fc.dictionary(fc.stringMatching(/^[a-z]{1,6}$/), fc.oneof(scalar, fc.array(scalar)));
    const roundTrip = fc.property(fc.array(record), async (users) => {
      store.write({ users });
      expect((await store.entities()).get('users')).toEqual(users);
    });
    await fc.assert(roundTrip, { seed: 1, numRuns: 50 });
  });
});
