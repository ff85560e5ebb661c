import { setTimeout as sleep } from 'node:timers/promises';
import { startGitHubCi, startGitLabCi } from '../fakes/ci-servers.js';
import { junitXml } from '../support/junit-xml.js';
import { commit, git, scratch } from '../support/scratch.js';
import { cli, mcp } from '../support/whyred.js';

const build = (id, result = true) => ({
  id,
  jobs: [{ name: 'test', report: junitXml({ pays: result }), failed: result !== true }],
});

describe.each([
  ['GitLab', startGitLabCi],
  ['GitHub Actions', startGitHubCi],
])('%s', (_, start) => {
  let builds, server, dir, env;
  beforeEach(async () => {
    builds = Array.from({ length: 60 }, (_, n) => build(n + 1));
    server = await start(builds);
    env = server.env;
    dir = scratch();
    commit(dir);
    git(dir, 'remote', 'add', 'origin', 'git@127.0.0.1:shop/web.git');
  });
  afterEach(() => server.close());
  const stored = async () =>
    (await cli(dir, ['runs', '--limit', '500', '--json'])).json.runs?.map(({ build }) => Number(build)) ?? [];

  it('resumes a sync that was killed, and imports nothing twice', async () => {
    server.fail(({ path }) => /\/(pipelines|runs)\/40\//.test(path), { hang: true, times: Infinity });
    const killed = cli(dir, ['sync'], { env });
    while ((await stored()).length < 39) await sleep(50);
    killed.child.kill('SIGKILL');
    await killed;
    server.heal();
    server.storage.requests.length = 0;
    expect((await cli(dir, ['sync'], { env })).code).toBe(0);
    expect(await stored()).toEqual(builds.map(({ id }) => id).reverse());
    expect(server.storage.requests).toHaveLength(21);
  });

  it('is asked by triage for what is new, which says when it could not be', async () => {
    const client = await mcp(dir, { env });
    try {
      expect((await client.call('sync_runs')).isError).toBe(false);
      builds.push(...[61, 62, 63].map((id) => build(id, 'wrong total')));
      const { data } = await client.call('triage');
      expect(data.failures).toMatchObject([{ id: 'shop::pays', verdict: 'regression' }]);
      server.fail(/GET/, { status: 401, json: { message: 'Bad credentials' }, times: Infinity });
      expect(await client.call('triage')).toMatchObject({
        isError: false,
        text: expect.stringContaining('Could not fetch'),
      });
    } finally {
      await client.close();
    }
  });
});
