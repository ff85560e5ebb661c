import { join } from 'node:path';
import { createFileFixtureStore } from '../../src/adapters/driven/fixtures/file-fixture-store.js';
import { queryTestData } from '../../src/application/data/query-test-data.js';
import { fakeFixtureStore } from '../fakes/fixture-store.js';
import { testCall } from '../support/call.js';
import { scratch } from '../support/scratch.js';

async function read(name, content) {
  return Object.fromEntries(await createFileFixtureStore(join(scratch({ [name]: content }), name)).entities());
}

describe('fixture files', () => {
  it('keeps as text what YAML would otherwise change', async () => {
    const texts = ['no', 'on', '007', '0x1F', '+4930123', '1234e56', '12:30', '2024-01-02', '9007199254740993', '.inf'];
    const { values } = await read('a.yaml', `values: [${texts.join(', ')}, 7, 19.90, 1.5e+3, True, ~]`);
    expect(values.map(({ value }) => value)).toEqual([...texts, 7, 19.9, 1500, true, null]);
  });

  it('keeps long JSON numbers exact, and allows comments and trailing commas', async () => {
    const { users } = await read(
      'a.json',
      '// people\n{"users": [{"id": 9007199254740993, "share": 0.30000000000000004},]}',
    );
    expect(users).toEqual([{ id: '9007199254740993', share: 0.30000000000000004 }]);
  });

  it.each([
    ['a byte order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ])('reads %s', async (_, save) => {
    const expected = { users: [{ name: 'Müller' }] };
    expect(await read('a.JSON', save('{\n"users": [{"name": "Müller"}]}'))).toEqual(expected);
    expect(await read('a.yml', save('users:\n  - name: Müller\n'))).toEqual(expected);
  });

  it('reads named records, single records, bare lists, several documents and foreign tags', async () => {
    const yaml =
      'users:\n  ann: !ruby/object:User {id: 1}\nshop: {open: true}\n---\nusers: !!python/tuple [{id: 2}]\n---\n- id: 3';
    expect(await read('rest.yml', yaml)).toEqual({
      users: [{ _key: 'ann', id: 1 }, { id: 2 }],
      shop: [{ open: true }],
      rest: [{ id: 3 }],
    });
  });

  it('merges shared defaults into thousands of records', async () => {
    const users = Array.from({ length: 8000 }, (_, id) => `  - {<<: *base, id: ${id}}`).join('\n');
    const entities = await read('a.yml', `base: &base {role: guest, active: true}\nusers:\n${users}`);
    expect(entities.users[7999]).toEqual({ role: 'guest', active: true, id: 7999 });
  });

  const bomb = Array.from({ length: 12 }, (_, i) => `l${i + 1}: &l${i + 1} [${Array(9).fill(`*l${i}`)}]`).join('\n');
  it.each([
    ['a.yml', `l0: &l0 [lol]\n${bomb}`, /aliases .* expand past 20 MB/],
    ['a.yml', 'users: &users [*users]', /refer to themselves/],
    ['a.yml', 'users: []\nusers: []', /duplicated .* line 2/],
    ['a.yml', 'just words', /neither a list/],
    ['a.json', '{"users": [],\n"users": []}', /"users" is repeated on line 2/],
    ['a.json', '{"users":\n[{"id" 1}]}', /colon expected on line 2/],
    ['a.json', '['.repeat(100_000), /cannot be read/],
    ['a.json', Buffer.from('{"users": ["Müller"]}', 'latin1'), /not saved as UTF-8/],
  ])('names the fault in bad file %#', async (name, content, message) => {
    await expect(read(name, content)).rejects.toThrow(message);
  });
});

describe('query_test_data', () => {
  const fixtures = fakeFixtureStore({
    users: [
      { id: 1, role: 'admin', active: true, zip: '007', address: { city: 'Oslo' }, tags: ['a'] },
      { id: 7, role: 'admin', active: false, zip: 7, fee: 19.9, boss: null },
      { id: '11', role: 'Admin', active: true },
    ],
    orders: [],
  });
  const query = (input) => queryTestData.run(input, { fixtures }, testCall());

  it.each([
    [{ id: '1' }, [1]],
    [{ id: 11 }, ['11']],
    [{ role: 'admin' }, [1, 7]],
    [{ Role: 'admin', active: 'true' }, [1]],
    [{ role: 'adm' }, []],
    [{ zip: '007' }, [1]],
    [{ zip: '7' }, [7]],
    [{ fee: '19.90' }, [7]],
    [{ boss: null }, [7]],
    [{ active: '' }, []],
    [{ 'address.city': 'Oslo' }, [1]],
    [{ tags: ['a'] }, [1]],
    [{ tags: 'a' }, []],
  ])('filters by %j', async (filter, ids) => {
    expect((await query({ entity: 'Users', filter })).records.map(({ id }) => id)).toEqual(ids);
  });

  it('points out a record that misses only by letter case or spaces', async () => {
    const call = testCall();
    const { matched } = await queryTestData.run(
      { entity: 'users', filter: { id: 11, role: 'admin ' } },
      { fixtures },
      call,
    );
    expect([matched, call.notes]).toEqual([0, [expect.stringContaining('role = "Admin"')]]);
  });

  it.each([
    [{ entity: 'constructor' }, 'users, orders'],
    [{ entity: 'users', filter: { toString: 'x' } }, 'id, role, active'],
    [{ entity: 'users', filter: { id: 2 ** 60 } }, 'quotes'],
  ])('refuses %j, and says what would do', async (input, remedy) => {
    await expect(query(input)).rejects.toMatchObject({ kind: 'input', remedy: expect.stringContaining(remedy) });
  });
});
