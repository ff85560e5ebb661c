import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { RUNNER_MODULES } from '../support/browser.js';
import { describeWith } from '../support/needs.js';
import { commit, git, scratch, writeFiles } from '../support/scratch.js';
import { cli, mcp } from '../support/whyred.js';

const hasPytest = spawnSync('/usr/bin/python3', ['-m', 'pytest', '--version']).status === 0;
const BREAK_AT = 21;
const BROKEN_BUILDS = [15, 16];

/** A flake's rolls, kept outside the repository: it fails first, then 30% of the time. Each run of it takes one. */
function dice() {
  const roll = (n) => (n === 0 || createHash('sha256').update(`roll ${n}`).digest()[0] < 0.3 * 256 ? 'F' : '.');
  return JSON.stringify(join(scratch({ rolls: Array.from({ length: 500 }, (_, n) => roll(n)).join('') }), 'rolls'));
}

const takeRoll = (rolls) =>
  `const left = fs.readFileSync(${rolls}, 'utf8'); fs.writeFileSync(${rolls}, left.slice(1));`;

const PROJECTS = {
  pytest: {
    present: hasPytest,
    files: (rolls) => ({
      'whyred.config.json': { suites: [{ name: 'shop', runner: 'pytest', command: '/usr/bin/python3 -m pytest' }] },
      'test_shop.py': `import pathlib\nfrom shop import total
def test_empty_cart():\n    assert total(0) == 0
def test_coupon():\n    assert total(100) == 90
def test_banner():
    rolls = pathlib.Path(${rolls}); left = rolls.read_text(); rolls.write_text(left[1:])
    assert left[0] == '.', 'the banner is not there yet'\n`,
    }),
    code: (rate, builds) => ({
      'shop.py': `def total(price)${builds ? ':' : ''}\n    return price * ${rate} // 100\n`,
    }),
  },
  playwright: {
    present: existsSync(join(RUNNER_MODULES, '@playwright/test')),
    files: (rolls) => ({
      'package.json': { devDependencies: { '@playwright/test': '*' } },
      'playwright.config.js': 'module.exports = { workers: 1 };',
      'shop.spec.js': `const fs = require('node:fs');
        const { test, expect } = require('@playwright/test');
        const { total } = require('./shop.js');
        test('empty cart', () => expect(total(0)).toBe(0));
        test('coupon', () => expect(total(100)).toBe(90));
        test('banner', () => { ${takeRoll(rolls)} expect(left[0], 'the banner is not there yet').toBe('.'); });`,
    }),
    code: (rate, builds) => ({ 'shop.js': `exports.total = (price) => (price * ${rate}) / 100${builds ? ';' : ' +'}` }),
  },
};

const named = (failures, part) => failures.find(({ id }) => id.includes(part));

for (const [runner, { present, files, code }] of Object.entries(PROJECTS)) {
  describeWith(runner, present)(`32 commits of a ${runner} project, with one break and one 30% flake`, () => {
    it('calls the flake flaky, names the break, and leaves the checkout alone', async () => {
      const dir = scratch({ '.gitignore': 'node_modules\n__pycache__\n.pytest_cache\n', ...files(dice()) });
      if (runner === 'playwright') symlinkSync(RUNNER_MODULES, join(dir, 'node_modules'));
      const commits = Array.from({ length: 32 }, (_, n) =>
        commit(dir, { 'notes.txt': `${n}`, ...code(n < BREAK_AT ? 90 : 80, !BROKEN_BUILDS.includes(n)) }, `Step ${n}`),
      );
      const server = await mcp(dir, { env: { WHYRED_JOB_AFTER_SECONDS: '5' } });
      async function finished(tool) {
        let reply = await server.call(tool);
        while (reply.data?.state === 'running') reply = await server.call('wait_for_job', { jobId: reply.data.jobId });
        expect(reply).toMatchObject({ isError: false });
        return reply.data;
      }
      try {
        expect(await finished('run_tests')).toMatchObject({ outcome: 'failed', totals: { tests: 3, failed: 2 } });
        const { failures } = await finished('rerun_failures');
        expect(named(failures, 'banner')).toMatchObject({ finding: 'flaky', passes: 1 });
        expect(named(failures, 'coupon')).toMatchObject({ finding: 'regression', passes: 0 });
        expect(await finished('find_culprit')).toMatchObject({ outcome: 'found', culprit: { sha: commits[BREAK_AT] } });
        expect(named((await finished('triage')).failures, 'banner').verdict).toBe('flaky');
      } finally {
        await server.close();
      }
      expect(git(dir, 'status', '--porcelain')).toBe('');
      expect(git(dir, 'rev-parse', 'HEAD')).toBe(commits.at(-1));
      expect(git(dir, 'worktree', 'list').split('\n')).toHaveLength(1);
    }, 600_000);
  });
}

describe('with node:test', () => {
  const project = (tests, more = {}) => ({
    '.gitignore': 'node_modules\nbuilt.js\n',
    'whyred.config.json': { suites: [{ name: 'unit', runner: 'node-test', ...more }] },
    'shop.test.js': `const fs = require('node:fs'), { test } = require('node:test'), assert = require('node:assert');\n${tests}`,
  });
  const json = async (dir, ...args) => (await cli(dir, [...args, '--json'])).json;

  it('does not call a flake a regression because it cannot run alone', async () => {
    const dir = scratch();
    commit(
      dir,
      project(`let user;
        test('signs in', () => { user = { name: 'a' }; });
        test('banner', () => { user.name.length; ${takeRoll(dice())} assert.equal(left[0], '.', 'no banner yet'); });`),
    );
    await cli(dir, ['run']);
    expect((await json(dir, 'rerun')).failures).toMatchObject([{ finding: 'flaky', withFile: true }]);
    expect((await json(dir, 'triage')).failures).toMatchObject([{ verdict: 'flaky' }]);
  });

  it('proves and bisects a break in a test that cannot run alone', async () => {
    const dir = scratch();
    const tests = `let cart;
      test('fills', () => { cart = { price: 100 }; });
      test('pays', () => assert.equal(cart.price * require('./rate.js'), 50));`;
    commit(dir, { ...project(tests), 'rate.js': 'module.exports = 0.5' });
    const culprit = commit(dir, { 'rate.js': 'module.exports = 0.25' });
    commit(dir);
    await cli(dir, ['run']);
    expect((await json(dir, 'rerun')).failures).toMatchObject([{ finding: 'regression', withFile: true }]);
    expect((await json(dir, 'bisect')).culprit.sha).toBe(culprit);
  });

  it('takes a pass after an edit for a fix, and asks many passes of a flake', async () => {
    const dir = scratch();
    const flaky = `test('banner', () => { ${takeRoll(dice())} assert.equal(left[0], '.', 'no banner yet'); });`;
    commit(dir, project(`${flaky}\ntest('sum', () => assert.equal(1 + 1, 3));`));
    await cli(dir, ['run']);
    await cli(dir, ['rerun']);
    writeFiles(dir, project(`test('banner', () => {});\ntest('sum', () => assert.equal(1 + 1, 2));`));

    const first = await json(dir, 'rerun', '--max-runs', '1');
    expect(named(first.failures, 'sum').finding).toBe('fixed');
    expect(named(first.failures, 'banner')).toMatchObject({ finding: 'not yet confirmed', passes: 1 });
    const banner = named((await json(dir, 'rerun', 'banner')).failures, 'banner');
    expect(banner).toMatchObject({ finding: 'fixed', passes: banner.passesNeeded, executed: banner.passesNeeded - 1 });
    expect((await json(dir, 'flaky')).tests.map(({ id }) => id)).toEqual([banner.id]);
  });

  it('says that a deleted test was not executed, not that it is fixed', async () => {
    const dir = scratch();
    commit(dir, project(`test('sum', () => assert.equal(1 + 1, 3));`));
    await cli(dir, ['run']);
    writeFiles(dir, project(`test('other', () => {});`));
    expect((await json(dir, 'rerun')).failures).toMatchObject([{ finding: 'not executed' }]);
  });

  it('builds each commit with the set-up command, and lists the suspects when some do not build', async () => {
    const dir = scratch();
    const setup = 'node --check source.js && cp source.js built.js';
    const tests = `test('rate', () => assert.equal(require('./built.js'), 1));`;
    commit(dir, { ...project(tests, { setup }), 'source.js': 'module.exports = 1' });
    const suspects = [commit(dir, { 'source.js': '(' }), commit(dir, { 'source.js': 'module.exports = 2' })];
    commit(dir, { 'built.js': 'module.exports = 2' });
    await cli(dir, ['run']);
    const { outcome, candidates } = await json(dir, 'bisect');
    expect([outcome, candidates.map(({ sha }) => sha).sort()]).toEqual(['narrowed', suspects.sort()]);
  });

  it("takes a monorepo's own packages from the commit under test", async () => {
    const dir = scratch();
    commit(dir, { 'packages/rate/index.js': 'module.exports = 1' });
    commit(dir, project(`test('rate', () => assert.equal(require('@shop/rate'), 1));`));
    commit(dir);
    const culprit = commit(dir, { 'packages/rate/index.js': 'module.exports = 2' });
    commit(dir);
    mkdirSync(join(dir, 'node_modules/@shop'), { recursive: true });
    symlinkSync('../../packages/rate', join(dir, 'node_modules/@shop/rate'));
    await cli(dir, ['run']);
    expect((await json(dir, 'bisect')).culprit.sha).toBe(culprit);
    expect(readFileSync(join(dir, 'node_modules/@shop/rate/index.js'), 'utf8')).toBe('module.exports = 2');
  });

  it('blames no commit for an uncommitted change', async () => {
    const dir = scratch();
    commit(dir, project(`test('sum', () => assert.equal(1 + 1, 2));`));
    writeFiles(dir, project(`test('sum', () => assert.equal(1 + 1, 3));`));
    await cli(dir, ['run']);
    expect(await json(dir, 'bisect')).toMatchObject({
      outcome: 'not-reproduced',
      summary: expect.stringContaining('uncommitted'),
    });
  });
});
