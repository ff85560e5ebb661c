import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { builds, junitXml } from '../support/junit-xml.js';
import { commit, scratch, writeFiles } from '../support/scratch.js';
import { cli } from '../support/whyred.js';

const FLAKE = 'Timeout 5000ms exceeded waiting for the price';

/** A repository whose suite reports whatever `run` is given. */
function project() {
  const dir = scratch();
  const head = commit(dir, {
    '.gitignore': 'next.txt\nout.xml\n',
    'app.js': '1',
    'suite.sh': 'cp next.txt out.xml && ! grep -q "<failure" out.xml',
    'whyred.config.json': {
      suites: [{ name: 'web', command: 'sh suite.sh', junitReport: 'out.xml', grepFlag: '--grep' }],
    },
  });
  return {
    dir,
    head,
    run(tests, ...args) {
      writeFiles(dir, { 'next.txt': typeof tests === 'string' ? tests : junitXml(tests) });
      return cli(dir, ['run', 'web', ...args]);
    },
    quarantine: (...args) => cli(dir, ['quarantine', ...args, '--enable-writes', '--json']),
    gate: (...args) => verdictOf(dir, args),
  };
}

async function verdictOf(dir, args, options = {}) {
  const { code, json } = await cli(dir, ['gate', ...args, '--json'], options);
  expect(code).toBe(json.passed ? 0 : 1);
  return json.passed ? 'open' : json.blockers.map(({ kind }) => kind).join();
}

it('opens only on a full run of the current code', async () => {
  const { dir, run, gate } = project();
  expect(await gate()).toBe('no-run');
  await run({ pays: true }, '--filter', 'pays');
  expect(await gate()).toBe('no-run');
  await run({ pays: true });
  expect(await gate()).toBe('open');
  writeFiles(dir, { 'app.js': '2' });
  expect(await gate()).toBe('stale-run');
  await run({ pays: true });
  expect(await gate()).toBe('open');
  writeFiles(dir, { 'app.js': '1' });
  expect(await gate()).toBe('stale-run');
  commit(dir, { 'app.js': '3' });
  expect(await gate()).toBe('stale-run');
});

it.each([
  ['empty', junitXml({})],
  ['all skipped', junitXml({ pays: null })],
  ['cut short', junitXml({ pays: true }).slice(0, -5)],
])('stays shut on a run that is %s, though an earlier one passed', async (_, report) => {
  const { run, gate } = project();
  await run({ pays: true });
  await run(report);
  expect(await gate()).toContain('incomplete');
});

it('excuses a failure that passed later on the same code, but not after an edit', async () => {
  const { dir, run, gate } = project();
  await run({ pays: true, ships: true });
  await run({ pays: FLAKE, ships: true });
  expect(await gate()).toBe('failure');
  writeFiles(dir, { 'app.js': 'fixed' });
  await run({ pays: true }, '--filter', 'pays');
  writeFiles(dir, { 'app.js': '1' });
  await run({ pays: null, ships: true }, '--filter', 's');
  expect(await gate()).toBe('failure');
  await run({ pays: true }, '--filter', 'pays');
  expect(await gate()).toBe('open');
});

it('excuses a quarantined test only in its known way, and only until it expires', async () => {
  const { dir, run, gate, quarantine } = project();
  await run({ pays: FLAKE, ships: true });
  expect((await cli(dir, ['quarantine', 'pays'])).stderr).toContain('--enable-writes');
  expect((await quarantine('pays')).stderr).toContain('a reason and an owner');
  expect((await quarantine('ships', '--reason', 'x', '--owner', 'y')).stderr).toContain('has not failed');
  await quarantine('pays', '--reason', 'races', '--owner', 'web team');
  expect(await gate()).toBe('open');

  await run({ pays: "Cannot read properties of undefined (reading 'total')", ships: true });
  expect(await gate()).toBe('new-error');
  await run({ pays: FLAKE.replace('5000', '7000'), ships: FLAKE });
  expect(await gate()).toBe('failure');

  await run({ pays: FLAKE, ships: true });
  const file = readFileSync(join(dir, 'whyred.quarantine.json'), 'utf8');
  writeFiles(dir, { 'whyred.quarantine.json': file.replace(/"expires": ".*"/, '"expires": "2020-01-31"') });
  expect(await gate()).toBe('expired');
  expect((await quarantine('pays', '--release')).json.tests).toEqual([]);
  expect(await gate()).toBe('failure');
});

it('lets no green part of a commit hide a red one that was imported apart', async () => {
  const dir = scratch({ 'unit/r.xml': junitXml({ adds: 'wrong sum' }), 'e2e/r.xml': junitXml({ pays: true }) });
  const sha = 'a'.repeat(40);
  await cli(dir, ['import', 'unit', '--commit', sha, '--build', '1']);
  await cli(dir, ['import', 'e2e', '--commit', sha, '--build', '2']);
  expect(await verdictOf(dir, ['--commit', sha])).toBe('failure');
});

it('says when a quarantined test has earned its release', async () => {
  const flaky = Array.from({ length: 12 }, (_, i) => ({ pays: i % 3 === 1 ? FLAKE : true }));
  const dir = scratch({ ...builds(flaky), 'whyred.config.json': { reports: 'reports' } });
  const quarantine = async (...args) =>
    (await cli(dir, ['quarantine', ...args, '--enable-writes', '--json'])).json.tests[0];
  const held = await quarantine('pays', '--reason', 'races', '--owner', 'web team');
  expect(held).toMatchObject({ state: 'held', cleanPasses: 1 });
  writeFiles(dir, builds([...flaky, ...Array(held.passesToRelease - 1).fill({ pays: true })]));
  expect(await quarantine()).toMatchObject({ state: 'releasable' });
});

describe('in CI', () => {
  const job = (pipeline, more = {}) => ({
    env: { GITLAB_CI: 'true', CI_COMMIT_SHA: 'ab'.repeat(20), CI_PIPELINE_ID: pipeline, ...more },
  });

  it('waits for every shard, and lets no earlier pipeline stand in', async () => {
    const dir = scratch({ 'a/r.xml': junitXml({ pays: true }), 'b/r.xml': junitXml({ ships: true }) });
    await cli(dir, ['import', 'a'], job('7', { CI_NODE_INDEX: '1', CI_NODE_TOTAL: '2' }));
    expect(await verdictOf(dir, [], job('7'))).toBe('incomplete');
    await cli(dir, ['import', 'b'], job('7', { CI_NODE_INDEX: '2', CI_NODE_TOTAL: '2' }));
    expect(await verdictOf(dir, [], job('7'))).toBe('open');
    expect(await verdictOf(dir, ['--shards', '3'], job('7'))).toBe('missing-shard');
    expect(await verdictOf(dir, [], job('8'))).toBe('stale-run');
  });
});
