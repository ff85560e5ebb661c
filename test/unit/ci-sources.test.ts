import { CI_TOKEN, commitOf, startGitHubCi, startGitLabCi } from '../fakes/ci-servers.js';
import { brief, ciSourceOf, intakeOf } from '../support/intake.js';
import { junitXml } from '../support/junit-xml.js';
import { scratch } from '../support/scratch.js';
import { zipOf } from '../support/zip.js';

const passing = (name, test = 'a') => ({ name, report: junitXml({ [test]: true }) });
const failing = (name, test = 'a') => ({ name, report: junitXml({ [test]: 'broken' }), failed: true });
const many = (count) => Array.from({ length: count }, (_, i) => ({ id: i + 1, jobs: [passing('test')] }));

let server;
afterEach(() => server.close());

async function project(start, builds, { settings, root = scratch(), job, ...options } = {}) {
  server = await start(builds, options);
  const made = intakeOf(root, { remote: await ciSourceOf(server, settings), job });
  return { ...made, sync: (depth?) => made.intake.sync(made.call, depth).then(made.stored) };
}

describe.each([
  ['GitLab', startGitLabCi],
  ['GitHub Actions', startGitHubCi],
])('%s', (_name, start) => {
  it('makes one linked run of parallel jobs', async () => {
    const { sync } = await project(start, [
      { id: 4, branch: 'fix', jobs: [passing('test 1/2'), failing('test 2/2', 'b'), { name: 'lint' }] },
    ]);
    expect(await sync()).toMatchObject([
      {
        build: '4',
        branch: 'fix',
        outcome: 'failed',
        problems: [],
        totals: { tests: 2 },
        url: expect.stringMatching(/\/4$/),
      },
    ]);
  });

  it('keeps the legs of a matrix apart', async () => {
    const { sync, statuses } = await project(start, [
      { id: 4, jobs: [passing('test: [linux]'), failing('test: [windows]')] },
    ]);
    expect(await statuses((await sync())[0])).toEqual({ 'shop::a [linux]': 'passed', 'shop::a [windows]': 'failed' });
  });

  it.each(['before', 'after'])('takes a job that was retried %s the first sync as flake evidence', async (when) => {
    const build = { id: 4, jobs: [passing('unit', 'b'), failing('e2e')] };
    const { sync, store } = await project(start, [build]);
    if (when === 'after') await sync();
    build.jobs.push(passing('e2e'));
    const runs = await sync();
    expect(brief(runs)).toEqual(['4 passed 2']);
    expect(await store.results(runs[0].id, { statuses: ['flaky'] })).toMatchObject([
      { id: 'shop::a', error: { message: 'broken' }, attempts: [{ status: 'failed' }, { status: 'passed' }] },
    ]);
  });

  it('leaves a running build for later', async () => {
    const build = { id: 4, running: true, jobs: [passing('unit')] };
    const { sync, call } = await project(start, [build]);
    expect(await sync()).toEqual([]);
    expect(call.notes).toEqual([expect.stringContaining('Still running')]);
    Object.assign(build, { running: false, jobs: [...build.jobs, failing('e2e', 'b')] });
    expect(brief(await sync())).toEqual(['4 failed 2']);
  });

  it('shows a red job with no report as a failure with its log’s tail, until it is retried', async () => {
    const log = `${'noise\n'.repeat(90_000)}\u001b[31mError: Cannot find module 'cart'\u001b[0m\ntoken=abc123456\n`;
    const build = { id: 4, jobs: [passing('unit'), { name: 'e2e', failed: true, log }] };
    const { sync } = await project(start, [build]);
    const [{ outcome, problems }] = await sync();
    expect(outcome).toBe('failed');
    expect(problems).toMatchObject([{ message: expect.stringMatching(/"e2e" failed.*Cannot find module 'cart'$/) }]);
    expect(problems[0].error.stack).toMatch(/^noise\n[^]*token=\[masked\]$/);
    build.jobs.push(passing('e2e', 'b'));
    expect(brief(await sync())).toEqual(['4 passed 2']);
  });

  it('never reads a red or cut-short build as passed', async () => {
    const [cancelled, failed] = start === startGitLabCi ? ['canceled', 'failed'] : ['cancelled', 'failure'];
    const { sync } = await project(start, [
      { id: 1, jobs: [{ ...passing('test'), failed: true }] },
      { id: 2, status: failed, jobs: [] },
      { id: 3, status: cancelled, jobs: [passing('test')] },
      { id: 4, jobs: [passing('test'), { ...passing('e2e tests', 'b'), expired: true }] },
      { id: 5, jobs: [{ name: 'test', archive: zipOf({ '../junit.xml': junitXml({ a: true }) }) }] },
    ]);
    const runs = await sync();
    expect(runs.map(({ outcome }) => outcome)).toEqual(['failed', 'failed', 'cancelled', 'damaged', 'damaged']);
    expect(runs[3].problems[0].message).toContain('expired');
  });

  it('records nothing for a green build without tests', async () => {
    const { sync, call } = await project(start, [
      { id: 4, jobs: [{ name: 'docs', archive: zipOf({ 'site/data.json': '{ // cut' }), artifact: 'site' }] },
    ]);
    expect(await sync()).toEqual([]);
    expect(call.notes).toEqual([expect.stringContaining('No test reports')]);
  });

  it('rides out throttling, server errors and a cut download', async () => {
    const { sync } = await project(start, many(3));
    server.fail(/(pipelines|runs)$/, { status: 429, headers: { 'retry-after': '0' } });
    server.fail(/artifacts/, { status: 403, headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' } });
    server.fail(/artifacts/, { status: 502, times: 2 });
    server.storage.fail(/blob/, { cut: true });
    expect(brief(await sync())).toEqual(['1 passed 1', '2 passed 1', '3 passed 1']);
  });

  it('saves the other builds when one cannot be fetched, and fetches it next time', async () => {
    const { sync, stored } = await project(start, many(3));
    server.fail(/\/200\/(artifacts|zip)$/, { status: 500, times: Infinity });
    await expect(sync()).rejects.toThrow(/1 of 3 new builds could not be fetched.*500/);
    expect(brief(await stored())).toEqual(['1 passed 1', '3 passed 1']);
    server.heal();
    expect(await sync()).toHaveLength(3);
    expect(server.seen(/\/100\/(artifacts|zip)$/)).toHaveLength(1);
  });

  it('fails a sync on a refused token, while a question only says so', async () => {
    const { sync, runs, call } = await project(start, many(1));
    server.fail(/./, { status: 401, json: { message: `${CI_TOKEN} is revoked` }, times: Infinity });
    await expect(sync()).rejects.toMatchObject({ remedy: expect.stringContaining('_TOKEN') });
    expect(await runs()).toEqual([]);
    expect(call.notes).toEqual([expect.stringMatching(/^Could not fetch new runs.*401.*\[masked\]/)]);
  });

  it('pages, bounds its requests, and needs at most three when nothing is new', async () => {
    const { sync } = await project(start, many(210), { settings: { concurrency: 6 } });
    expect(await sync(5)).toHaveLength(5);
    expect(await sync()).toHaveLength(210);
    expect(server.mostAtOnce).toBeLessThanOrEqual(6);
    const before = server.requests.length;
    await sync();
    expect(server.requests.length - before).toBeLessThanOrEqual(3);
  });

  it('closes the gap to the last sync, however short it looks back', async () => {
    const builds = many(1);
    const { sync } = await project(start, builds);
    await sync(2);
    builds.push(...many(6).slice(1));
    expect(await sync(2)).toHaveLength(6);
  });

  it('does not count a build twice that its job imported', async () => {
    const build = { id: 4, jobs: [failing('test')] };
    const root = scratch({ 'reports/junit.xml': build.jobs[0].report });
    const { sync, intake, call } = await project(start, [build], {
      root,
      job: { build: '4', commit: commitOf(build) },
    });
    await intake.import({ locations: [], given: {} }, call);
    expect(brief(await sync())).toEqual(['4 failed 1']);
    await intake.import({ locations: [], given: {} }, call);
    expect(brief(await sync())).toEqual(['4 failed 1']);
  });
});

describe('GitLab alone', () => {
  it('reads every document of a JUnit artifact', async () => {
    const { sync } = await project(startGitLabCi, [
      { id: 4, jobs: [{ name: 'test', report: [junitXml({ a: true }), junitXml({ b: true })] }] },
    ]);
    expect(brief(await sync())).toEqual(['4 passed 2']);
  });

  it('falls back on the archive, then on test_report, with an older server', async () => {
    const jobs = [{ ...passing('unit'), upload: 'paths' }, passing('e2e 1/2', 'b'), failing('e2e 2/2', 'c')];
    const { sync, statuses } = await project(startGitLabCi, [{ id: 4, jobs }], { old: true });
    const [run] = await sync();
    expect(run.problems).toEqual([]);
    expect(await statuses(run)).toEqual({ 'shop::a': 'passed', 'shop::b': 'passed', 'shop::c': 'failed' });
  });

  it.each([false, true])('waits for child pipelines, and notices their retries (older server: %s)', async (old) => {
    const child = { id: 5, name: 'web', running: true, jobs: [{ ...failing('e2e', 'b'), upload: 'paths' }] };
    const { sync } = await project(
      startGitLabCi,
      [{ id: 4, jobs: [{ ...passing('unit'), upload: 'paths' }], children: [child] }],
      { old },
    );
    expect(await sync()).toEqual([]);
    child.running = false;
    expect(brief(await sync())).toEqual(['4 failed 2']);
    child.jobs.push({ ...passing('e2e', 'b'), upload: 'paths' });
    expect(await sync()).toMatchObject([{ outcome: 'passed', totals: { flaky: 1 } }]);
  });

  it('misses a shard’s report, but not a job that may fail', async () => {
    const { sync } = await project(startGitLabCi, [
      { id: 1, jobs: [passing('test 1/2'), { name: 'test 2/2' }] },
      { id: 2, jobs: [passing('test'), { name: 'audit', failed: true, allowed: true }] },
    ]);
    expect(brief(await sync())).toEqual(['1 damaged 1', '2 passed 1']);
  });

  it('leaves the runner’s clean-up out of a log’s tail', async () => {
    const log =
      'npm ERR! missing script: e2e\nsection_end:17:step_script\r\u001b[0Ksection_start:17:cleanup\r\u001b[0KCleaning up project directory and file based variables\nERROR: Job failed: exit code 1\n';
    const { sync } = await project(startGitLabCi, [{ id: 1, jobs: [{ name: 'e2e', failed: true, log }] }]);
    expect((await sync())[0].problems[0].error).toMatchObject({
      message: 'npm ERR! missing script: e2e',
      stack: 'npm ERR! missing script: e2e\nERROR: Job failed: exit code 1',
    });
  });
});

describe('GitHub Actions alone', () => {
  it('keeps the first attempt, whose artifacts a full re-run removes', async () => {
    const build = { id: 4, jobs: [{ ...failing('test'), artifact: 'junit-1' }] };
    const { sync } = await project(startGitHubCi, [build]);
    await sync();
    build.jobs = [{ name: 'test' }, { ...passing('test'), artifact: 'junit-2' }];
    expect(await sync()).toMatchObject([{ outcome: 'passed', totals: { tests: 1, flaky: 1 } }]);
  });

  it('gives each workflow with tests its own suite', async () => {
    const builds = [
      { id: 1, workflow: 'labeler', jobs: [{ name: 'label', failed: true }] },
      { id: 2, jobs: [failing('test')] },
      { id: 3, workflow: 'nightly', jobs: [passing('test')] },
      { id: 4, fork: 'ada/web', jobs: [passing('test')] },
    ];
    const { sync } = await project(startGitHubCi, builds);
    expect((await sync()).map(({ suite, branch }) => `${suite} ${branch}`)).toEqual([
      'default main',
      'nightly main',
      'default ada:main',
    ]);
  });

  it('keeps to the configured workflow and artifacts', async () => {
    const builds = [
      { id: 1, jobs: [passing('test')] },
      { id: 2, workflow: 'nightly', jobs: [{ ...passing('a'), artifact: 'out-a', size: 1e9 }, passing('b', 'b')] },
    ];
    const { sync } = await project(startGitHubCi, builds, {
      settings: { workflow: 'nightly.yml', artifacts: 'out-*' },
    });
    expect(brief(await sync())).toEqual(['2 passed 1']);
  });

  it('does not download a large build product', async () => {
    const { sync } = await project(startGitHubCi, [
      { id: 1, jobs: [passing('test'), { ...passing('pack'), artifact: 'installer-ubuntu-latest', size: 1e9 }] },
    ]);
    await sync();
    expect(server.seen(/zip$/)).toHaveLength(1);
  });

  it('ends a log’s tail at its error', async () => {
    const log = ['FATAL: no database', '##[error]Process completed with exit code 1.', 'Post job cleanup.']
      .map((line) => `2026-01-01T10:00:00.1234567Z ${line}\n`)
      .join('');
    const { sync } = await project(startGitHubCi, [
      { id: 1, jobs: [failing('unit'), { name: 'e2e', failed: true, log }] },
    ]);
    expect((await sync())[0].problems).toMatchObject([
      {
        message: expect.stringContaining('"e2e"'),
        error: { message: 'FATAL: no database', stack: 'FATAL: no database\nProcess completed with exit code 1.' },
      },
    ]);
  });
});
