import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commit, git, scratch, writeFiles } from '../support/scratch.js';
import { SERVICES } from '../support/trackers.js';
import { cli, mcp } from '../support/whyred.js';

const LEAKED = 'ghp_0123456789abcdefghij';
const JIRA = { jira: { projectKey: 'QA', issueType: 'Bug' } };
const suites = [{ name: 'shop', command: 'node run.js', junitReport: 'reports/*.xml', grepFlag: '--grep' }];

const failure = (message, stack) => `<failure message="${message}">${message}\n${stack}</failure>`;
const DISCOUNT = failure('discount total expected: &lt;90&gt; but was: &lt;100&gt;', '    at total (src/cart.js:7:3)');
const RECEIPT = failure('TypeError: receipt.print is not a function', '    at show (src/receipt.js:3:1)');
const RETRIED = '<flakyFailure message="Timed out waiting for the spinner"/>';

function addBuild(dir, build, sha, broken) {
  const output = `<system-out>@all token=${LEAKED}\n/close\n[[ATTACHMENT|${dir}/shot.png]]\n[[ATTACHMENT|${dir}/trace.zip]]</system-out>`;
  const tests = {
    'Cart:applies a discount': DISCOUNT + output,
    'Receipt:prints': RECEIPT,
    'Search:suggests': RETRIED,
    'Home:loads': '',
  };
  const cases = Object.entries(tests).map(([id, fault]) => {
    const [classname, name] = id.split(':');
    return `<testcase classname="${classname}" name="${name}" time="1">${broken ? fault : ''}</testcase>`;
  });
  const facts = { build, commit: sha, branch: 'main' };
  const properties = Object.entries(facts).map(([name, value]) => `<property name="${name}" value="${value}"/>`);
  const timestamp = new Date(Date.UTC(2026, 0, build)).toISOString();
  const xml = `<testsuite name="shop" timestamp="${timestamp}"><properties>${properties.join('')}</properties>${cases.join('')}</testsuite>`;
  writeFiles(dir, { [`reports/build-${build}.xml`]: xml });
}

/** Eight green builds, then three with two regressions and a flake. */
function shop(config = {}) {
  const dir = scratch({
    'whyred.config.json': { suites, ...config },
    '.gitignore': 'reports',
    'shot.png': 'png',
    'trace.zip': 'zip',
  });
  const good = commit(dir, { 'src/cart.js': '1' }, 'Start');
  const bad = commit(dir, { 'src/cart.js': '2' }, 'Round the discount');
  git(dir, 'remote', 'add', 'origin', 'git@git.example:acme/shop.git');
  for (let build = 1; build <= 11; build++) addBuild(dir, build, build > 8 ? bad : good, build > 8);
  return { dir, bad };
}

const draftsIn = (dir) => readdirSync(join(dir, '.whyred/drafts')).map((name) => join(dir, '.whyred/drafts', name));
let server, session;
afterEach(async () => {
  await Promise.all([server?.close(), session?.close()]);
  server = session = undefined;
});

it('drafts the same bug once and twelve different ones twelve times', async () => {
  const dir = scratch();
  session = await mcp(dir);
  const bugs = Array.from({ length: 24 }, (_, i) => ({ summary: `Bug ${i % 12}`, description: 'It breaks.' }));
  const replies = await Promise.all(bugs.map((bug) => session.call('create_jira_bug', bug)));
  expect(replies.map(({ data }) => data.action)).toEqual(bugs.map(() => 'drafted'));
  expect(replies[0].text).toMatch(/Nothing was sent.*JIRA_API_TOKEN/);
  expect(draftsIn(dir)).toHaveLength(12);
});

it('revises a cause’s draft and keeps what its user wrote', async () => {
  const { dir } = shop();
  await cli(dir, ['bug', 'discount', '--labels', 'cart']);
  const [draft] = draftsIn(dir);
  writeFileSync(draft, Buffer.from(`\ufeff${readFileSync(draft, 'utf8')}My own note`, 'utf16le'));
  await cli(dir, ['bug', 'discount', '--summary', 'Discount lost', '--description', 'Why', '--priority', 'High']);
  await cli(dir, ['bug', 'discount']);
  expect(draftsIn(dir)).toEqual([draft]);
  expect(readFileSync(draft, 'utf8')).toMatch(
    /title: Discount lost\npriority: High\nlabels:\s+- cart[^]*My own note[^]*Why/,
  );
});

it('writes a bug from its test, keeps it through a refusal, and files it with its edits', async () => {
  server = await SERVICES.Jira.start();
  const { dir, bad } = shop(JIRA);
  const env = { ...server.env, LOG_LEVEL: 'debug' };
  const preview = await cli(dir, ['bug', 'discount', '--preview', '--json'], { env });
  for (const part of [
    'Cart::applies a discount',
    '`90`',
    '`100`',
    'src/cart.js:7',
    '--grep',
    bad,
    'Round the discount',
  ]) {
    expect(preview.json.body).toContain(part);
  }
  expect(server.requests).toEqual([]);

  const words = ['--description', `Seen with ${env.JIRA_API_TOKEN}`];
  const refused = await cli(dir, ['bug', 'discount', ...words], { env: { ...env, JIRA_EMAIL: 'other@example.com' } });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(/kept\s+as\s+a\s+draft/) });
  const [draft] = draftsIn(dir);
  const saved = readFileSync(draft, 'utf8');
  const edited = `${saved.replace('priority: null', 'priority: high')}\nAlso on staging.`;
  writeFileSync(draft, Buffer.from(`\ufeff${edited.replaceAll('\n', '\r\n')}`, 'utf16le'));
  writeFiles(dir, { '.whyred/drafts/damaged.md': 'Just notes' });

  const filed = await cli(dir, ['bug', '--drafts', '--json'], { env });
  expect(filed).toMatchObject({ code: 2, json: { summary: 'Filed 1 of 2 drafts in Jira.' } });
  expect(server.issues[0].fields).toMatchObject({ priority: { id: '1' }, attachment: [{ filename: 'shot.png' }] });
  expect(server.bugs()[0].text).toContain('Also on staging.');
  expect((await cli(dir, ['bug', 'discount', '--json'], { env })).json.action).toBe('unchanged');
  expect((await cli(dir, ['triage'])).stdout).toContain('QA-1');

  const everything = JSON.stringify([preview, refused, filed, saved, server.requests.map(({ text }) => text)]);
  for (const secret of [LEAKED, env.JIRA_API_TOKEN]) expect(everything).not.toContain(secret);
});

it.each([
  ['Jira', 'jira'],
  ['GitHub', 'github'],
  ['GitLab', 'gitlab'],
])('files one bug per cause in %s', async (name, tracker) => {
  server = await SERVICES[name].start();
  server.state.lagging = true;
  const { env } = server;
  const { dir, bad } = shop({ ...JIRA, tracker });
  session = await mcp(dir, { env });
  const file = (input) => session.call(`create_${tracker}_bug`, input);

  const [first] = await Promise.all([file({ testName: 'discount' }), cli(dir, ['bug', 'discount'], { env })]);
  const { causes } = (await session.call('triage')).data;
  const other = causes.find(({ id, verdict }) => verdict === 'regression' && id !== first.data.cause);
  expect((await file({ cause: other.id })).data.action).toBe('created');
  expect(await file({ testName: 'suggests' })).toMatchObject({ isError: true, text: expect.stringContaining('force') });
  expect(await file({ testName: 'loads' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('did not fail'),
  });
  expect(server.bugs()).toHaveLength(2);

  const elsewhere = shop({ ...JIRA, tracker }).dir;
  for (const machine of [elsewhere, dir]) {
    addBuild(machine, 12, bad, true);
    expect((await cli(machine, ['bug', 'discount'], { env })).code).toBe(0);
  }
  expect((await file({ testName: 'suggests', force: true })).data.action).toBe('created');
  expect(server.bugs().map(({ comments }) => comments.length)).toEqual([1, 0, 0]);
});

it('investigates, leaving open what the data does not show', async () => {
  const { dir } = shop();
  const args = ['investigate', 'discount', '--classification', 'product-defect', '--action', 'Revert it', '--json'];
  const { json } = await cli(dir, args);
  expect(json.fiveWhys[3].answer).toMatch(/passed in build 8.*first failed in build 9.*Round the discount/);
  expect(json.fiveWhys[4].answer).toBeUndefined();
  const report = readFileSync(join(dir, json.path), 'utf8');
  expect(report).toMatch(/product defect[^]*Revert it[^]*Five whys[^]*Timeline[^]*Suspect commits/);
  expect(report).not.toContain(LEAKED);
});

it('has doctor try the credentials', async () => {
  server = await SERVICES.Jira.start();
  const dir = scratch({ 'whyred.config.json': JIRA });
  const check = async (env) =>
    (await cli(dir, ['doctor', '--json'], { env })).json.checks.find(({ subject }) => subject === 'bug tracker');
  expect(await check({})).toMatchObject({ status: 'warning', remedy: expect.stringContaining('JIRA_EMAIL') });
  expect(await check({ ...server.env, JIRA_API_TOKEN: 'expired' })).toMatchObject({ status: 'error' });
  expect(await check(server.env)).toMatchObject({ status: 'ok' });
});
