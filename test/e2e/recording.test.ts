import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { harOf } from '../fakes/cassette-library.js';
import { CHROMIUM, hasBrowser, RUNNER_MODULES } from '../support/browser.js';
import { describeWith } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { cli, mcp } from '../support/whyred.js';

const SESSION = 'f3a9c1d27be04c55';

const playwrightProject = (baseURL) => ({
  'package.json': { devDependencies: { '@playwright/test': '*' } },
  'playwright.config.js': `module.exports = ${JSON.stringify({ use: { baseURL, launchOptions: { executablePath: CHROMIUM } } })}`,
  'shop.spec.js': `
    const { test, expect } = require('@playwright/test');
    test('shows the price', async ({ page }) => {
      await page.routeFromHAR('cassettes/shop.har', { update: !!process.env.WHYRED_RECORD, updateContent: 'embed' });
      await page.goto('/?session=${SESSION}');
      expect(await page.textContent('h1')).toMatch(/^Price/);
    });`,
});

describeWith('Chromium with test/runners', hasBrowser)('recording with Playwright', () => {
  it('records a HAR that replays, and keeps it when the next recording fails', async () => {
    let heading = 'Price 10';
    const shop = createServer((_, response) =>
      response
        .writeHead(200, { 'content-type': 'text/html', 'set-cookie': `id=${SESSION}` })
        .end(`<h1>${heading}</h1>`),
    );
    await once(shop.listen(0, '127.0.0.1'), 'listening');
    const root = scratch(playwrightProject(`http://127.0.0.1:${shop.address().port}`));
    symlinkSync(RUNNER_MODULES, join(root, 'node_modules'));
    const record = () => cli(root, ['record', 'shop', '--enable-writes']);
    try {
      expect((await record()).stdout).toMatch(/Recorded \d exchanges? to cassettes\/shop.har/);
      const recorded = readFileSync(join(root, 'cassettes/shop.har'), 'utf8');
      const { stdout } = await cli(root, ['cassettes', 'get', 'shop', '1']);
      expect([recorded.includes(SESSION), stdout.includes(SESSION)]).toEqual([true, false]);
      expect(stdout).toContain('<h1>Price 10</h1>');

      heading = 'Down for maintenance';
      expect(await record()).toMatchObject({ code: 2, stderr: expect.stringContaining('the old file is kept') });
      expect(readFileSync(join(root, 'cassettes/shop.har'), 'utf8')).toBe(recorded);
      expect((await cli(root, ['run', '--json'])).json.outcome).toBe('passed');
    } finally {
      shop.close();
    }
  }, 180_000);
});

describe('recording with any command', () => {
  const [OLD, NEW] = [harOf('https://old.example/'), harOf('https://new.example/')].map((har) => JSON.stringify(har));
  const write = (name, text = NEW) => `fs.writeFileSync(\`cassettes/${name}.har\`, ${JSON.stringify(text)});`;
  const project = (script, profiles = {}) =>
    scratch({
      'whyred.config.json': { suites: [{ name: 'api', command: 'node suite.cjs', junitReport: 'out.xml', profiles }] },
      'suite.cjs': `const fs = require('node:fs'); ${script}`,
      'cassettes/pay.har': OLD,
      'cassettes/ship.har': OLD,
    });
  const contents = (root) =>
    Object.fromEntries(
      readdirSync(join(root, 'cassettes')).map((name) => [name, readFileSync(join(root, 'cassettes', name), 'utf8')]),
    );
  const UNTOUCHED = { 'pay.har': OLD, 'ship.har': OLD };

  it('renews the named cassette alone, under the record profile and the given one', async () => {
    const script = `if (process.env.MODE + process.env.SITE === 'allstaging') { ${write('${process.env.WHYRED_CASSETTE}')} ${write('ship')} }`;
    const root = project(script, { record: { env: { MODE: 'all' } }, staging: { env: { SITE: 'staging' } } });
    const server = await mcp(root, { args: ['--enable-writes'] });
    const { data } = await server
      .call('record_cassette', { name: 'pay.har', profile: 'staging' })
      .finally(server.close);
    expect(data).toMatchObject({ replaced: true, notes: [expect.stringContaining('ship.har')] });
    expect(contents(root)).toEqual({ 'pay.har': NEW, 'ship.har': OLD });
  });

  it.each([
    ['pay', `${write('pay')} process.exit(1)`, 'code 1'],
    ['pay', '', 'did not write it'],
    ['pay', write('pay', NEW.slice(0, 50)), 'cut short'],
    ['pay', write('pay', JSON.stringify(harOf())), 'no exchange'],
    ['new', `${write('new')} process.exit(1)`, 'code 1'],
    ['../pay', write('pay'), 'plain name'],
  ])('changes nothing when recording %s goes wrong (%#)', async (name, script, reason) => {
    const root = project(script);
    const { code, stderr } = await cli(root, ['record', name, '--enable-writes']);
    expect([code, stderr]).toEqual([2, expect.stringContaining(reason)]);
    expect(contents(root)).toEqual(UNTOUCHED);
  });

  const hanging = () => project(`${write('pay')} fs.writeFileSync('started', ''); setInterval(() => {}, 1000);`);
  async function started(root) {
    while (!existsSync(join(root, 'started'))) await sleep(20);
  }

  it.each(['SIGINT', 'SIGTERM'])('puts the old file back on %s', async (signal) => {
    const root = hanging();
    const recording = cli(root, ['record', 'pay', '--enable-writes']);
    await started(root);
    recording.child.kill(signal);
    await recording;
    expect(contents(root)).toEqual(UNTOUCHED);
  });

  it('puts the old file back when the editor goes away', async () => {
    const root = hanging();
    const server = await mcp(root, { args: ['--enable-writes'] });
    const call = server.call('record_cassette', { name: 'pay' }).catch(() => {});
    await started(root);
    await Promise.all([server.close(), call]);
    expect(contents(root)).toEqual(UNTOUCHED);
  });
});
