import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sharedStores } from '../../src/adapters/driven/history/index.js';
import { reportFiles, upTo, wholeBuilds, workspaceWithBuilds } from '../support/many-builds.js';
import { describeWithPostgres, PASSWORD, startPostgres } from '../support/postgres.js';
import { commit, git, scratch, writeFiles } from '../support/scratch.js';
import { save, storesIn } from '../support/stores.js';
import { cli, mcp } from '../support/whyred.js';

describeWithPostgres('a history on PostgreSQL', () => {
  let server, env;
  beforeAll(async () => {
    server = await startPostgres();
    env = { WHYRED_DATABASE_URL: server.url };
  });
  afterAll(() => server?.remove());

  const workspaceOf = (project, files = {}) => scratch({ 'whyred.config.json': { project }, ...files });
  const listed = async (root, more = {}) =>
    (await cli(root, ['runs', '--json'], { env: { ...env, ...more } })).json.runs;

  async function inProject(project, use) {
    const stores = await sharedStores(server.url, project);
    return use(stores).finally(() => stores.history.close());
  }
  const savedBuilds = (project) => inProject(project, ({ history }) => wholeBuilds(history));

  // First, so that the eight also race to create the tables.
  it('gives each run once when eight checkouts import at once', async () => {
    const roots = upTo(8).map(() => workspaceOf('eight', reportFiles(1, 30)));
    const ended = await Promise.all(roots.map((root) => cli(root, ['import', '--json'], { env })));
    expect(ended.map(({ code, stderr }) => [code, stderr])).toEqual(roots.map(() => [0, '']));
    expect(ended.reduce((sum, { json }) => sum + json.added, 0)).toBe(30);
    expect(await savedBuilds('eight')).toEqual(upTo(30));
    expect(existsSync(join(roots[0], '.whyred/history.db'))).toBe(false);
  });

  it('is shared by the clones of one repository, and by no other project', async () => {
    const clone = (remote, files) => {
      const root = scratch();
      commit(root, files);
      git(root, 'remote', 'add', 'origin', remote);
      return root;
    };
    await cli(clone('https://ci:token@git.example/Shop/web.git', reportFiles(1, 2)), ['import'], { env });
    const editor = clone('git@git.example:shop/web', { 'packages/admin/package.json': {} });
    expect(await listed(editor)).toHaveLength(2);
    expect(await listed(scratch(), { CI_PROJECT_URL: 'https://git.example/shop/web' })).toHaveLength(2);
    expect(await listed(join(editor, 'packages/admin'))).toEqual([]);
    expect(await listed(clone('git@git.example:shop/api.git', {}))).toEqual([]);
    expect((await cli(editor, ['doctor', '--json'], { env })).stdout).toContain('project git.example/shop/web: 2 runs');
  });

  it('takes in a local history once, with its reruns and bugs', async () => {
    await cli(workspaceOf('copy', reportFiles(5, 5)), ['import'], { env });
    const root = workspaceOf('copy', reportFiles(1, 2));
    await cli(root, ['import']);
    const local = storesIn(root);
    await save(local.history, 'again', ['t3'], { scope: 'rerun', rerunOf: 'r1', startedAt: Date.UTC(2025, 0) });
    const bug = { tracker: 'jira:QA', fingerprint: 'f', state: 'filed', key: 'QA-1', updatedAt: 1 };
    await local.bugs.update('jira:QA', 'f', () => bug);
    await local.history.close();

    const share = async () => (await cli(root, ['share', '--json'], { env })).json;
    expect(await share()).toMatchObject({ runs: { copied: 3, skipped: 0 }, bugs: { copied: 1 } });
    expect(await share()).toMatchObject({ runs: { copied: 0, skipped: 3 }, bugs: { copied: 0 } });
    expect((await cli(root, ['import', '--json'], { env })).json.runs).toEqual([]);
    await inProject('copy', async ({ history, bugs }) => {
      const [rerun, ...full] = await history.listRuns();
      expect(full.map(({ build }) => build)).toEqual(['5', '2', '1']);
      expect(rerun.rerunOf).toBe(full[2].id);
      expect(await bugs.list()).toEqual([bug]);
    });
  });

  it('keeps no half run when the connection drops mid-write, and recovers', async () => {
    const root = workspaceOf('dropped', reportFiles(1, 2));
    const editor = await mcp(root, { env });
    await editor.call('list_runs');
    writeFiles(root, reportFiles(3, 3));
    // The lock stops the save at its last insert, after it has written marks and test ids.
    const admin = await server.connect();
    await admin.query('begin; lock table whyred_runs in share mode');
    const reply = editor.call('list_runs');
    while ((await admin.query('select pg_terminate_backend(pid) from pg_locks where not granted')).rowCount === 0)
      await sleep(10);
    await admin.end();
    expect(await reply).toMatchObject({
      isError: true,
      text: expect.stringMatching(/connection to PostgreSQL.* was lost/),
    });
    expect(await savedBuilds('dropped')).toEqual([1, 2]);
    expect((await editor.call('list_runs')).data.runs).toHaveLength(3);

    await server.crash();
    const down = await editor.call('triage');
    await server.start();
    expect(down).toMatchObject({ isError: true, text: expect.stringMatching(/PostgreSQL at 127\.0\.0\.1/) });
    expect((await editor.call('triage')).data.failures).toMatchObject([{ id: 'C::only in 3 no 0' }]);
    await editor.close();
    expect(await savedBuilds('dropped')).toEqual([1, 2, 3]);
  });

  it.each([
    ['a wrong password', (url) => url.replace('@', 'x@'), /authentication failed.*Check the user and password/s],
    ['a missing database', (url) => `${url}_none`, /does not exist.*Create the database/s],
    ['a server without TLS', (url) => `${url}?sslmode=require`, /sslmode=disable/],
    ['an unescaped password', (url) => url.replace('qa:', 'qa:1/'), /not a PostgreSQL address.*percent-encode/s],
    ['another scheme', (url) => url.replace('postgres:', 'mysql:'), /not a PostgreSQL address/],
  ])('explains %s without showing the password', async (_, spoil, message) => {
    const options = { env: { WHYRED_DATABASE_URL: spoil(server.url), LOG_LEVEL: 'debug' } };
    const root = workspaceWithBuilds(1);
    const [triage, doctor] = await Promise.all([
      cli(root, ['triage'], options),
      cli(root, ['doctor', '--json'], options),
    ]);
    expect(triage).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
    expect(doctor.stdout).toMatch(message);
    expect(JSON.stringify([triage, doctor])).not.toContain(PASSWORD);
  });

  it('prunes one project only', async () => {
    const [mine, theirs] = ['mine', 'theirs'].map((project) => workspaceOf(project, reportFiles(1, 3)));
    for (const root of [mine, theirs]) await cli(root, ['import'], { env });
    await cli(mine, ['prune', '--keep', '1'], { env });
    // Another checkout has the old reports but none of the first one's marks.
    rmSync(mine, { recursive: true });
    await cli(workspaceOf('mine', reportFiles(1, 3)), ['import'], { env });
    expect(await savedBuilds('mine')).toEqual([3]);
    expect(await savedBuilds('theirs')).toEqual([1, 2, 3]);
  });
});
