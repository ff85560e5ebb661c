import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { reportReader } from '../../src/adapters/driven/formats/report-reader.js';
import { sharedPass } from '../../src/application/history/intake/shared-pass.js';
import { ciJob } from '../../src/composition/config/ci-variables.js';
import { testCall } from '../support/call.js';
import { brief, datedXml, intakeOf } from '../support/intake.js';
import { junitXml } from '../support/junit-xml.js';
import { commit, scratch, writeFiles } from '../support/scratch.js';

const GREEN = junitXml({ a: true });
const RED = junitXml({ a: 'broken' });

function dated(root, path, secondsFromNow) {
  const at = new Date(Date.now() + secondsFromNow * 1000);
  utimesSync(join(root, path), at, at);
}

describe('the commit of a report that names none', () => {
  function checkout(report, options?) {
    const root = scratch();
    const head = commit(root, { 'app.js': '1' });
    writeFiles(root, { 'reports/junit.xml': report });
    dated(root, 'reports/junit.xml', 5);
    return { root, head, latest: async () => (await intakeOf(root, options).runs()).at(-1) };
  }

  it('is the checkout’s when the report is fresh, with its uncommitted changes', async () => {
    const { root, head, latest } = checkout(datedXml(Date.now() + 4_000, { a: true }));
    expect(await latest()).toMatchObject({ commit: head, branch: 'main', dirty: undefined });
    writeFiles(root, { 'app.js': '2' });
    expect(await latest()).toMatchObject({ commit: head, dirty: expect.any(String) });
  });

  it.each([
    ['it was written before the commit', GREEN, (root) => dated(root, 'reports/junit.xml', -3600)],
    ['the code was touched since', GREEN, (root) => dated(root, 'app.js', 10)],
    ['its own timestamp is old', datedXml('2026-01-05', { a: true }), () => {}],
    ['it is under version control', GREEN, (root) => commit(root)],
    ['it names a build of its own', junitXml({ a: true }, { build: 7 }), () => {}],
  ])('is unknown when %s', async (_why, report, spoil) => {
    const { root, latest } = checkout(report);
    spoil(root);
    expect((await latest()).commit).toBeUndefined();
  });

  it('is the CI job’s, unless the report is older than the pipeline', async () => {
    const job = { commit: 'c0ffee1', build: '88', branch: 'release', since: Date.now() - 600_000 };
    expect(await checkout(datedXml(Date.now() - 300_000, { a: true }), { job }).latest()).toMatchObject({
      commit: 'c0ffee1',
      build: '88',
    });
    expect((await checkout(datedXml('2026-01-05', { a: true }), { job }).latest()).commit).toBeUndefined();
  });
});

describe('the reports of a suite that whyred runs', () => {
  it('are not imported, during the run, after it, or when their dates are reset', async () => {
    const root = scratch({ 'reports/junit.xml': RED });
    const { intake, store } = intakeOf(root);
    const other = intakeOf(root, { store });
    await intake.withOwnReports([join(root, 'reports/junit.xml')], async () => {
      writeFiles(root, { 'reports/junit.xml': GREEN, 'reports/second-reporter.xml': GREEN });
      expect(brief(await other.runs())).toEqual(['failed 1']);
    });
    dated(root, 'reports/junit.xml', 5);
    expect(brief(await other.runs())).toEqual(['failed 1']);
    writeFiles(root, { 'reports/junit.xml': junitXml({ a: true, b: true }) });
    expect(brief(await other.runs())).toEqual(['failed 1', 'passed 2']);
  });

  it('do not hide a build that CI drops beside them', async () => {
    const root = scratch();
    const { intake, runs } = intakeOf(root);
    await intake.withOwnReports([], async () => writeFiles(root, { 'reports/build-7.xml': RED }));
    expect(brief(await runs())).toEqual(['7 failed 1']);
  });
});

describe('import', () => {
  function importer(root, options?) {
    const made = intakeOf(root, options);
    return {
      ...made,
      take: (given, path = 'reports') => made.intake.import({ locations: [join(root, path)], given }, made.call),
    };
  }

  it('takes over what the scan had found, and the scan then leaves it', async () => {
    const { runs, take } = importer(scratch({ 'reports/junit.xml': RED }));
    await runs();
    await take({ build: '12', commit: 'abc1234' });
    const { taken } = await take({ build: '12', commit: 'abc1234' });
    expect(taken.map(({ change }) => change)).toEqual(['none']);
    expect(await runs()).toMatchObject([{ build: '12', commit: 'abc1234', source: 'import' }]);
  });

  it('counts the same results under two builds twice', async () => {
    const { stored, take } = importer(scratch({ 'reports/junit.xml': RED }));
    await take({ build: '12' });
    await take({ build: '13' });
    expect(brief(await stored())).toEqual(['12 failed 1', '13 failed 1']);
  });

  it('folds a retried job into attempts, but not another leg of its matrix', async () => {
    const { store, stored, statuses } = importer(scratch());
    const job = async (attempt, report) =>
      importer(scratch({ 'reports/junit.xml': report }), {
        store,
        job: { build: '5', commit: 'c0ffee1', name: 'test', attempt },
      }).take({});
    await job(1, GREEN);
    await job(1, RED);
    expect(brief(await stored())).toEqual(['5 failed 2']);
    await job(2, datedXml(Date.now(), { a: true }));
    expect(await statuses((await stored())[0])).toEqual({ 'shop::a': 'passed', 'shop::a #2': 'flaky' });
  });

  it('does not give an archive of old builds to the CI job that imports it', async () => {
    const root = scratch({ 'reports/build-1.xml': GREEN, 'reports/build-2.xml': RED });
    const { stored, take } = importer(root, { job: { build: '900', commit: 'c0ffee1' } });
    await take({});
    expect((await stored()).map(({ build, commit }) => [build, commit])).toEqual([
      ['1', undefined],
      ['2', undefined],
    ]);
  });

  it('refuses a path with no reports', async () => {
    await expect(importer(scratch()).take({}, 'nowhere')).rejects.toThrow('There are no reports at nowhere.');
  });
});

it('reads no file again when nothing is new', async () => {
  const root = scratch({ 'reports/build-1.xml': GREEN });
  const { store, runs } = intakeOf(root);
  await runs();
  const reader = { ...reportReader, read: () => Promise.reject(new Error('read again')) };
  expect(await intakeOf(root, { store, reader }).runs()).toHaveLength(1);
});

describe('a shared pass', () => {
  it('serves callers that come together once, and a latecomer afresh', async () => {
    let passes = 0;
    let late;
    const run = sharedPass(async (work) => {
      work.note(`pass ${++passes}`);
      late ??= run(calls[2]);
    });
    const calls = [testCall(), testCall(), testCall()];
    await Promise.all([run(calls[0]), run(calls[1])]);
    await late;
    expect(calls.map(({ notes }) => notes)).toEqual([['pass 1'], ['pass 1'], ['pass 2']]);
  });

  it('goes on for the others when one caller cancels', async () => {
    const stop = new AbortController();
    const run = sharedPass(async (work) => {
      stop.abort(new Error('cancelled'));
      work.signal.throwIfAborted();
    });
    const ends = await Promise.allSettled([run(testCall({ signal: stop.signal })), run(testCall())]);
    expect(ends.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
  });
});

it.each([
  [{}, undefined],
  [
    {
      CI_COMMIT_SHA: 'c',
      CI_PIPELINE_ID: '9',
      CI_COMMIT_REF_NAME: 'main',
      CI_JOB_NAME: 'e2e 2/4',
      CI_NODE_INDEX: '2',
      CI_NODE_TOTAL: '4',
    },
    { build: '9', commit: 'c', branch: 'main', name: 'e2e', shard: { index: 2, total: 4 } },
  ],
  [
    {
      GITHUB_SHA: 'c',
      GITHUB_RUN_ID: '9',
      GITHUB_HEAD_REF: 'fix',
      GITHUB_REF_NAME: '3/merge',
      GITHUB_REPOSITORY: 'shop/web',
      GITHUB_JOB: 'test',
    },
    { build: '9', commit: 'c', branch: 'fix', name: 'test', url: 'https://github.com/shop/web/actions/runs/9' },
  ],
  [
    { JENKINS_URL: 'j', BUILD_NUMBER: '9', GIT_COMMIT: 'c', GIT_BRANCH: 'origin/main' },
    { build: '9', commit: 'c', branch: 'main' },
  ],
  [
    { CIRCLE_SHA1: 'c', CIRCLE_NODE_INDEX: '0', CIRCLE_NODE_TOTAL: '2' },
    { commit: 'c', shard: { index: 1, total: 2 } },
  ],
])('reads the CI variables %j', (env, job) => {
  expect(ciJob(env)).toEqual(job);
});
