import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { plant } from '../bench/plant-history.js';
import { hasBrowser, launchBrowser, seriousViolations } from '../support/browser.js';
import { describeWith } from '../support/needs.js';
import { eventfulRuns, failed, HOSTILE, hostileRuns, UNSOUND_RUNS, workspaceWith } from '../support/report-history.js';
import { scratch } from '../support/scratch.js';
import { storesIn } from '../support/stores.js';
import { cli } from '../support/whyred.js';

const PHONE = { viewport: { width: 360, height: 740 } };
const exported = async (root, ...args) => (await cli(root, ['dashboard', '--json', ...args])).json.path;

describeWith('Chromium with test/runners', hasBrowser)('the dashboard in Chromium', () => {
  let browser, eventful;
  const complaints = [];

  beforeAll(async () => {
    const api = ['answers', 'lists users'].map((name) => ({ classname: 'Api', name }));
    const root = await workspaceWith([...eventfulRuns(), { suite: 'api', cases: api }]);
    await cli(root, [
      'quarantine',
      '--enable-writes',
      'shows the banner',
      '--reason',
      'Races the animation',
      '--owner',
      'web team',
    ]);
    const [{ id: fingerprint }] = (await cli(root, ['regressions', '--json'])).json.incidents;
    const { history: store, bugs: ledger } = storesIn(root);
    const bug = { fingerprint, tracker: 'jira:QA', state: 'filed', key: 'QA-7', url: 'https://jira.test/QA-7' };
    await ledger.update(bug.tracker, fingerprint, () => ({
      ...bug,
      title: '',
      tests: [],
      reportedRuns: [],
      updatedAt: 0,
    }));
    await store.close();
    [browser, eventful] = await Promise.all([launchBrowser(), exported(root)]);
  });
  afterAll(() => browser?.close());
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(complaints.splice(0)).toEqual([]);
  });

  /** Any console message, error or request fails the test. */
  async function visit(path, { fragment = '', ...options } = {}) {
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, ...options });
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('request', (request) => request.isNavigationRequest() || complaints.push(request.url()));
    await page.goto(pathToFileURL(path).href + fragment);
    await page.waitForSelector('h1:visible');
    return page;
  }
  const textOf = async (page, selector) => (await page.innerText(selector)).replace(/\s+/g, ' ');
  const rowsOf = (page) => page.$$eval('#grid .test-link', (links) => links.map(({ title }) => title).join('\n'));
  const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

  it('says on its first screen why the build is red, with commit and bug', async () => {
    const page = await visit(eventful);
    expect(await textOf(page, '.headline')).toBe('1 of 2 suites is red 1 regression in 2 tests, 1 flaky failure.');
    expect(await textOf(page, '#findings')).toMatch(/total is NaN.*since build 126 c126eeee QA-7.*shows the banner/);
    const { y, height } = await page.locator('#findings .entry').last().boundingBox();
    expect(y + height).toBeLessThan(768);
    expect(await page.getAttribute('#findings .bug a', 'href')).toBe('https://jira.test/QA-7');
  });

  it('shows trends, flakes, causes, slow-downs and the quarantine', async () => {
    const page = await visit(eventful);
    expect(await page.locator('#trends .share .onset').count()).toBe(2);
    expect(await textOf(page, '#flakes')).toMatch(/shows the banner.*quarantined \d+% \d+% to \d+% 5 of 30 25 ms \w+/);
    expect(await textOf(page, '#slowdowns')).toMatch(/exports orders.*×3.0.*build 11[89]/);
    expect(await textOf(page, '#quarantine')).toMatch(/shows the banner.*Races the animation web team/);
    await page.click('#causes button:has-text("ECONNREFUSED")');
    expect(await textOf(page, '#causes')).toMatch(/build 112.*responds Mail.*at total \(src\/cart.js:12:3\)/);
  });

  it('draws a regression, an outage and a flake in different shapes', async () => {
    const page = await visit(eventful);
    const boxOf = (mark) =>
      page.$eval(`#grid .strip .${mark}`, (path) => (({ width, height }) => ({ width, height }))(path.getBBox()));
    const [regression, outage] = [await boxOf('regression'), await boxOf('outage')];
    expect(regression.width).toBeGreaterThan(5 * regression.height);
    expect(outage.height).toBeGreaterThan(3 * outage.width);
    expect((await page.getAttribute('#grid .strip .flaky', 'd')).match(/M[\d. ]+l/g)).toHaveLength(5);
  });

  it('searches and filters, and keeps both in its address', async () => {
    const page = await visit(eventful);
    await page.fill('input', 'ECONNREFUSED mail');
    await page.waitForSelector('.search-title');
    expect(await rowsOf(page)).toBe('Mail::responds');
    await page.fill('input', '');
    await page.click('.tile.regression');
    expect(await rowsOf(page)).toBe('Cart::adds tax\nCart::rounds totals');
    expect(await rowsOf(await visit(eventful, { fragment: new URL(page.url()).hash }))).toBe(await rowsOf(page));
    await page.selectOption('[aria-label=Verdict]', '');
    await page.selectOption('[aria-label=Suite]', 'api');
    expect(await rowsOf(page)).toBe('Api::answers\nApi::lists users');
  });

  it('works by keyboard, down to a test that never failed and back', async () => {
    const page = await visit(eventful);
    await page.focus('#trends [role=slider]');
    for (let step = 0; step < 4; step++) await page.keyboard.press('ArrowLeft');
    expect(await textOf(page, '#trends .chart-head')).toMatch(/build 126.*A regression began/);
    await page.keyboard.press('/');
    await page.keyboard.type('steady 17');
    await page.waitForFunction(() => document.querySelectorAll('#grid .test-link').length === 1);
    while (!(await page.locator('.test-link:focus').count())) await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    expect(await textOf(page, '#history')).toMatch(/Passed Failed 0 of 30 Median pass ≈ (9[89]|10\d) ms/);
    const linked = await visit(eventful, { fragment: new URL(page.url()).hash });
    expect(await textOf(linked, 'h1:visible')).toBe('steady 17');
    await page.goBack();
    await page.waitForSelector('.test-link:focus');
    expect(await page.inputValue('input')).toBe('steady 17');
  });

  it.each([
    ['light', {}],
    ['dark', {}],
    ['light', PHONE],
  ])('has no serious axe finding and no sideways scroll in %s %j', async (colorScheme, options) => {
    const page = await visit(eventful, { colorScheme, ...options });
    await page.click('#findings .entry-title');
    expect([await seriousViolations(page), await overflow(page)]).toEqual([[], 0]);
    await page.click('#findings .test-link');
    await page.waitForSelector('#history');
    expect([await seriousViolations(page), await overflow(page)]).toEqual([[], 0]);
  });

  it('follows the system theme until switched', async () => {
    const page = await visit(eventful, { colorScheme: 'dark' });
    const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    expect(await red()).toBeLessThan(50);
    await page.click('.theme');
    expect(await red()).toBeGreaterThan(200);
  });

  it('keeps hostile text as text, with scripts and without', async () => {
    const path = await exported(await workspaceWith(hostileRuns()));
    const page = await visit(path, PHONE);
    await page.click('#findings .entry-title');
    expect(await page.textContent('#findings .stack')).toContain(HOSTILE);
    expect(await overflow(page)).toBe(0);
    await page.click('#findings .test-link');
    expect(await page.textContent('.test-title h1')).toBe(HOSTILE);
    expect(await page.locator('img, a:not([href^="#"])').count()).toBe(0);
    expect(await page.evaluate('window.hit')).toBeUndefined();
    const plain = await visit(path, { javaScriptEnabled: false });
    expect(await textOf(plain, 'main')).toMatch(/Build 112 is red.*<script>window.hit/);
    expect(await plain.locator('img').count()).toBe(0);
  });

  it.each(UNSOUND_RUNS)('never shows a run that %s as sound', async (words, run) => {
    const page = await visit(await exported(await workspaceWith([{ cases: ['works'] }, run])));
    expect(await textOf(page, 'h1')).toBe(`Build 102 ${words}`);
    expect(await textOf(page, '.hero')).toContain(run.problems?.[0].message ?? 'cannot vouch');
    expect(await textOf(page, '#trends')).toContain('Pass rate unknown');
    expect(await page.locator('.sound, .bar:not(.partial)').count()).toBe(0);
  });

  it.each([
    ['no data', [], /No runs are recorded yet.*whyred run/],
    [
      'one passing run',
      [{ cases: ['works'] }],
      /Build 101 is sound 1 test passed.*only run so far.*No test is quarantined/,
    ],
    ['one failing run', [{ cases: [failed('works', 'no')] }], /Build 101 is red.*only run so far/],
    [
      'no failures',
      Array(3).fill({ cases: ['works'] }),
      /Build 103 is sound.*Pass rate 100.0%.*No test failure is recorded/,
    ],
  ])('looks deliberate with %s', async (_, runs, words) => {
    const page = await visit(await exported(await workspaceWith(runs)));
    const text = await textOf(page, 'main');
    expect(text).toMatch(words);
    expect(text).not.toMatch(/NaN|undefined|Infinity/);
    expect(await seriousViolations(page)).toEqual([]);
  });

  it('holds 100 runs of 5,000 tests in under 2 MB, and finds any of them', async () => {
    const root = scratch();
    plant(root, { runs: 100, tests: 5000, seed: 3 });
    const path = await exported(root, '--reports', 'reports');
    expect(statSync(path).size).toBeLessThan(2e6);
    const page = await visit(path, { fragment: '#q=case+4999', ...PHONE });
    expect(await rowsOf(page)).toMatch(/^[^\n]*case 4999$/);
    await page.click('.pager button');
    expect(await textOf(page, '.pager')).toMatch(/Runs \d+ to [56]\d of 100/);
  });
});
