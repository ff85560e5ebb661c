import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { builds, junitXml } from '../support/junit-xml.js';
import { scratch } from '../support/scratch.js';
import { cli, mcp } from '../support/whyred.js';

describe('questions about runs', () => {
  const dir = scratch(
    builds([
      { pays: true, 'pays twice': true, refunds: 'declined', ships: 'late', old: true },
      { pays: true, 'pays twice': 'charged 2 times', refunds: true, ships: null, fresh: true },
    ]),
  );
  const ask = (...args) => cli(dir, [...args, '--reports', 'reports', '--json']);

  it.each([['1'], ['previous'], ['a000a0'], ['r1']])('finds the run %s', async (run) => {
    expect((await ask('show', run)).json).toMatchObject({ run: { build: '1' }, suites: [{ name: 'shop', failed: 2 }] });
  });

  it('lists the newest runs for one that is unknown', async () => {
    expect(await ask('show', '77')).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('r2 (build 2, main)'),
    });
  });

  it('compares, and calls a silenced failure no fix', async () => {
    expect((await ask('compare')).json).toMatchObject({
      newlyFailing: [{ id: 'shop::pays twice' }],
      fixed: [{ id: 'shop::refunds' }],
      newlySkipped: [{ id: 'shop::ships' }],
      added: [{ id: 'shop::fresh' }],
      removed: [{ id: 'shop::old' }],
    });
  });

  it('takes a whole name for that test, and a part for the failing one', async () => {
    expect((await ask('failure', 'pays')).json).toMatchObject({ id: 'shop::pays', status: 'passed' });
    expect((await ask('failure', 'pay')).json).toMatchObject({ id: 'shop::pays twice', message: 'charged 2 times' });
    expect((await ask('failure', 'shop › refunds')).json.summary).toMatch(
      /failed in build 1.*Since then it passed in build 2/,
    );
    expect((await ask('failure', 'nothing')).stderr).toContain('Failing now: shop::pays twice');
  });

  it("gives a test's history", async () => {
    expect((await ask('history', 'refunds')).json).toMatchObject({
      strip: 'F.',
      runs: [{ build: '2' }, { message: 'declined' }],
    });
  });
});

describe('the command line', () => {
  const dir = scratch();

  it('suggests the command or flag that was meant', async () => {
    expect(await cli(dir, ['triag'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Did you mean triage?'),
    });
    expect(await cli(dir, ['flaky', '--windw', '3'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--window'),
    });
    expect((await cli(dir, ['flaky', '--window', 'many'])).stderr).toContain('--window: ');
  });

  it('gives an example in help', async () => {
    expect(await cli(dir, ['compare', '--help'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Example:\n  whyred compare'),
    });
  });
});

describe('the config', () => {
  const json = '{ // the suites\r\n "suites": [{ "name": "wéb", "command": "true", "cwd": "sub\\\\dir" },], }';

  it.each([
    ['UTF-8 with a mark', Buffer.from(`\ufeff${json}`)],
    ['UTF-16', Buffer.from(`\ufeff${json}`, 'utf16le')],
  ])('is read as Windows saves it, in %s', async (_, bytes) => {
    const dir = scratch({ 'mcp-tests.config.json': bytes, 'sub/dir/keep': '' });
    expect((await cli(dir, ['suites', '--json'])).json.suites).toMatchObject([{ name: 'wéb', cwd: 'sub/dir' }]);
  });

  it('names a mistyped setting', async () => {
    const dir = scratch({ 'whyred.config.json': { suites: [{ name: 'web', command: 'true', JunitReport: 'x' }] } });
    expect(await cli(dir, ['suites'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('"JunitReport" in suites[0]'),
    });
  });

  it('opens a folder outside the workspace only when the user names the config', async () => {
    const dir = scratch({ 'app/whyred.config.json': { reports: '../reports' }, ...builds([{ pays: true }]) });
    expect(await cli(join(dir, 'app'), ['runs'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--config'),
    });
    expect(
      (await cli(dir, ['runs', '--json'], { env: { MCP_TESTS_CONFIG: 'app/whyred.config.json' } })).json.runs,
    ).toHaveLength(1);
    const server = await mcp(dir, { args: ['app/whyred.config.json'] });
    const { data } = await server.call('get_test_results', { path: '../reports' }).finally(server.close);
    expect(data.outcome).toBe('passed');
  });

  it('takes variables from an env file only when asked', async () => {
    const dir = scratch({
      '.env': Buffer.from('\ufeffQA_REPORTS_DIR=nights\r\n', 'utf16le'),
      'nights/a.xml': junitXml({ pays: true }),
    });
    expect((await cli(dir, ['runs', '--json'])).json.runs).toHaveLength(0);
    expect((await cli(dir, ['runs', '--json', '--env-file', '.env'])).json.runs).toHaveLength(1);
  });
});

it('init writes a config that runs, never overwrites it, and prints an entry that starts the server', async () => {
  const dir = scratch({
    'package.json': { scripts: { test: 'node --test' } },
    'a.test.mjs': "import test from 'node:test'; test('adds', () => {});",
  });
  const { json } = await cli(dir, ['init', '--json']);
  const written = readFileSync(json.config, 'utf8');
  expect((await cli(dir, ['init'])).stdout).toMatch(/left as it is[^]*claude mcp add[^]*\.cursor[^]*\.vscode/);
  expect(readFileSync(json.config, 'utf8')).toBe(written);

  const server = await mcp(scratch(), { args: json.editors.vsCode.servers.whyred.args.slice(1) });
  const { data } = await server.call('run_tests').finally(server.close);
  expect(data).toMatchObject({ outcome: 'passed', totals: { tests: 1 } });
});

it('demo runs a real suite and finds what was planted', async () => {
  const dir = scratch();
  const { code, json } = await cli(dir, ['demo', '--json'], { env: { TMPDIR: dir } });
  const [run, triage, flaky, slow, dashboard] = json.steps;
  expect(code).toBe(0);
  expect(run.totals).toMatchObject({ passed: 3, failed: 1 });
  expect(triage.causes.map(({ verdict, testCount }) => [verdict, testCount])).toEqual(
    expect.arrayContaining([
      ['regression', 3],
      ['outage', 10],
      ['flaky', 1],
    ]),
  );
  expect(flaky.tests).toHaveLength(3);
  expect(slow.degrading.map(({ id }) => id)).toEqual(['search::rebuilds the index']);
  expect(existsSync(dashboard.path)).toBe(true);
});
