import { commitOf, startGitHubCi, startGitLabCi } from '../fakes/ci-servers.js';
import { fakeReportSource } from '../fakes/report-source.js';
import { testCall } from '../support/call.js';
import { brief, ciSourceOf, intakeOf } from '../support/intake.js';
import { junitXml } from '../support/junit-xml.js';
import { scratch, writeFiles } from '../support/scratch.js';

const onServer = (start) => async (root) => {
  const builds = [];
  const server = await start(builds);
  return {
    ...intakeOf(root, { folders: await ciSourceOf(server) }),
    publish: (id, tests) =>
      builds.push({ id, jobs: [{ name: 'test', report: junitXml(tests), failed: tests.a !== true }] }),
    close: server.close,
  };
};

/** Each gives an intake over the source, and a way to finish a build there. */
const sources = {
  fake(root) {
    const builds = [];
    const publish = (id, tests) => builds.push({ id, tests, commit: commitOf({ id }) });
    return { ...intakeOf(root, { folders: fakeReportSource(builds) }), publish };
  },
  folders: (root) => ({
    ...intakeOf(root),
    publish: (id, tests) =>
      writeFiles(root, { [`reports/build-${id}.xml`]: junitXml(tests, { commit: commitOf({ id }) }) }),
  }),
  GitLab: onServer(startGitLabCi),
  'GitHub Actions': onServer(startGitHubCi),
};

describe.each(Object.entries(sources))('the report source %s', (_name, open) => {
  let source;
  beforeEach(async () => {
    source = await open(scratch());
    source.publish(9, { a: true, b: true });
    source.publish(10, { a: 'password=hunter22', b: true });
  });
  afterEach(() => source.close?.());

  it('gives each build as one run, in order, with its commit', async () => {
    const runs = await source.runs();
    expect(brief(runs)).toEqual(['9 passed 2', '10 failed 2']);
    expect(runs.map(({ commit }) => commit)).toEqual([commitOf({ id: 9 }), commitOf({ id: 10 })]);
    expect(source.call.updates.at(-1)).toMatchObject({ done: 1, total: 2 });
  });

  it('has secrets masked before they are stored', async () => {
    const [failure] = await source.store.results((await source.runs())[1].id, { statuses: ['failed'] });
    expect(failure.error.message).toBe('password=[masked]');
  });

  it('gives only what is new', async () => {
    await source.runs();
    const revision = await source.store.revision();
    await source.runs();
    expect(await source.store.revision()).toBe(revision);
    source.publish(11, { a: true });
    expect(brief(await source.runs())).toEqual(['9 passed 2', '10 failed 2', '11 passed 1']);
  });

  it('does not bring back a pruned run', async () => {
    await source.store.pruneRuns((await source.runs()).slice(0, 1));
    source.publish(11, { a: true });
    expect(brief(await source.runs())).toEqual(['10 failed 2', '11 passed 1']);
  });

  it('goes on where a cancelled pass stopped', async () => {
    const stop = new AbortController();
    const call = { ...testCall({ signal: stop.signal }), progress: ({ done }) => done === 1 && stop.abort() };
    await expect(source.intake.catchUp(call)).rejects.toBeDefined();
    expect(brief(await source.runs())).toEqual(['9 passed 2', '10 failed 2']);
  });
});
