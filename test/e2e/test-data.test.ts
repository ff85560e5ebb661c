import { harOf } from '../fakes/cassette-library.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { cli, mcp } from '../support/whyred.js';

const users = Array.from({ length: 2000 }, (_, id) => ({ id, role: id % 2 ? 'admin' : 'guest', active: id < 4 }));

it('queries fixtures from the CLI, with key=value or JSON filters', async () => {
  const root = scratch({ 'whyred.config.json': { testDataFile: 'data/all.json' }, 'data/all.json': { users } });
  for (const filter of [
    ['--filter', 'role=admin', '--filter', 'active=true'],
    ['--filter', '{"role": "admin", "active": true}'],
  ]) {
    const { json } = await cli(root, ['data', 'users', ...filter, '--limit', '1', '--json']);
    expect(json).toMatchObject({ matched: 2, records: [users[1]], nextCursor: '1' });
  }
  expect((await cli(root, ['data'])).stdout).toMatch(/users +2000 +id, role, active/);
});

it('follows edits to the fixtures in a running server, through a broken state', async () => {
  const root = scratch({ 'whyred.config.json': { testDataFile: 'all.yaml' }, 'all.yaml': { users } });
  const server = await mcp(root);
  try {
    const query = () => server.call('query_test_data', { entity: 'users' });
    const large = await query();
    expect([large.data.total, large.bytes <= 8192]).toEqual([2000, true]);
    writeFiles(root, { 'all.yaml': 'users: [' });
    expect(await query()).toMatchObject({ isError: true, text: expect.stringContaining('all.yaml cannot be read') });
    expect((await server.call('get_doctor_report')).text).toContain('all.yaml cannot be read');
    writeFiles(root, { 'all.yaml': 'users: [{zip: 007}]' });
    expect((await query()).data.records).toEqual([{ zip: '007' }]);
  } finally {
    await server.close();
  }
});

it('serves cassettes as tools and as resources, only where there are some', async () => {
  const secret = { request: { headers: [{ name: 'Cookie', value: 'id=0123456789abcdef' }] } };
  const root = scratch({
    'tests/cassettes/shop/pay.har': harOf(...Array(500).fill(secret)),
    'tests/cassettes/none.yml': 'interactions: []',
  });
  const [server, bare] = await Promise.all([mcp(root), mcp(scratch())]);
  try {
    expect(await bare.tools()).not.toContain('list_cassettes');
    expect(await server.tools()).not.toContain('record_cassette');
    const [oldest, newest] = (await server.call('list_cassettes')).data.cassettes;
    expect([oldest.name, oldest.ageDays > 300, newest.ageDays]).toEqual(['shop/pay', true, 0]);
    expect((await server.call('get_cassette', { name: 'none.yml' })).data.total).toBe(0);
    expect((await server.call('get_cassette', { name: 'pay', exchange: 500 })).text).toContain('Cookie: [masked]');
    const { contents } = await server.client.readResource({ uri: 'whyred://cassettes/shop%2Fpay' });
    expect(JSON.parse(contents[0].text)).toMatchObject({ total: 500, nextCursor: expect.any(String) });
  } finally {
    await Promise.all([server.close(), bare.close()]);
  }
});
