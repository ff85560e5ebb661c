import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { marked } from 'marked';
import { startSlack, startTeams, WEBHOOK_SECRET } from '../fakes/chat-stand-ins.js';
import { eventfulRuns, failed, HOSTILE, hostileRuns, UNSOUND_RUNS, workspaceWith } from '../support/report-history.js';
import { scratch } from '../support/scratch.js';
import { cli, mcp } from '../support/whyred.js';

let eventful, slack, teams, env;
beforeAll(async () => (eventful = await workspaceWith(eventfulRuns())));
beforeEach(async () => {
  [slack, teams] = await Promise.all([startSlack(), startTeams()]);
  env = { SLACK_WEBHOOK_URL: slack.webhook, TEAMS_WEBHOOK_URL: teams.webhook, LOG_LEVEL: 'debug' };
});
afterEach(() => Promise.all([slack.close(), teams.close()]));

const sectionOf = (markdown: string, title: string) => markdown.split('\n## ').find((part) => part.startsWith(title));

describe('the health report', () => {
  it('opens with three lines, then tells each finding in its section', async () => {
    const { stdout, code } = await cli(eventful, ['report']);
    expect(code).toBe(0);
    const [title, summary] = stdout.split('\n\n');
    expect(title).toMatch(/^# Test health/);
    expect(summary.split('\n')).toEqual([
      '- ❌ **Build 130 is red**',
      '- 1 regression in 2 tests, 1 flaky failure.',
      '- Over 30 runs, of which 20 passed: 1 flaky test, 1 run hit by an outage, 1 slow-down.',
    ]);
    expect(sectionOf(stdout, 'Regressions')).toMatch(
      /since \[build 126 .*last good \[build 125 .*\n.*Draft bug title: .*total is NaN/,
    );
    expect(sectionOf(stdout, 'Flakes to quarantine')).toContain('`Cart::shows the banner`');
    expect(sectionOf(stdout, 'Incidents for operations')).toMatch(/ECONNREFUSED.* \| 5 \| build 112/);
    expect(sectionOf(stdout, 'Trends')).toContain('| 20 of 30 |');
    expect(sectionOf(stdout, 'Slow-downs')).toMatch(/exports orders.*build 11[89]/);
  });

  it('keeps test text as text', async () => {
    const { stdout } = await cli(await workspaceWith(hostileRuns()), ['report']);
    const html = marked.parse(stdout);
    expect(html).not.toMatch(/<(script|img|a |!--)|<strong>b/);
    expect(html).toContain('<code>Cart::&lt;/script&gt;');
  });

  it('does not call a pass sound while a broken test is merely skipped', async () => {
    const runs = eventfulRuns();
    const cases = runs
      .at(-1)
      .cases.map((one) => (one.status === 'failed' ? { name: one.name, status: 'skipped' } : one));
    const { json } = await cli(await workspaceWith([...runs, { cases }]), ['report', '--json']);
    expect(json.standing).toBe('unsettled');
    expect(json.summary).toContain('Build 131 passed, but a regression is still open');
  });

  it('keeps a regression whole when a damaged run lost some of its tests', async () => {
    const runs = eventfulRuns();
    const cases = runs.at(-1).cases.filter(({ name }) => name === 'adds tax');
    const root = await workspaceWith([...runs, { cases, problems: [{ kind: 'damaged', message: 'Cut short.' }] }]);
    expect((await cli(root, ['report', '--json'])).json.summary).toContain('1 regression in 2 tests.');
  });

  it('does not advise quarantine for a flake that has since broken', async () => {
    const broken = Array(6).fill({ cases: [failed('shows the banner', 'banner.render is not a function')] });
    const { stdout } = await cli(await workspaceWith([...eventfulRuns().slice(0, 24), ...broken]), ['report']);
    expect(stdout).toContain('1 flaky test');
    expect(sectionOf(stdout, 'Regressions')).toContain('shows the banner');
    expect(sectionOf(stdout, 'Flakes to quarantine')).toContain('None found');
  });

  it('counts each failure under the verdict that triage gives it', async () => {
    const error = { message: 'total is NaN for basket' };
    const retried = failed('adds tax', error.message, { attempts: Array(5).fill({ status: 'failed', error }) });
    const root = await workspaceWith([{ cases: [retried, failed('rounds totals', error.message)] }]);
    const { failures } = (await cli(root, ['triage', '--json'])).json;
    const undecided = failures.filter(({ verdict }) => verdict === 'undecided').map(({ id }) => id);
    const section = sectionOf((await cli(root, ['report'])).stdout, 'Undecided');
    expect(section.match(/Cart::[\w ]+/g)).toEqual(undecided);
  });

  it('names the branch that a pass speaks for', async () => {
    const root = await workspaceWith([{ cases: [] }, { branch: 'fix', cases: ['works'] }]);
    expect((await cli(root, ['report'])).stdout).toContain('Build 102 on fix is sound');
    expect((await cli(root, ['report', '--branch', 'main'])).stdout).toContain('Build 101 ran no tests');
  });

  it('judges by the worst suite', async () => {
    const root = await workspaceWith([{ suite: 'api', cases: [] }, { cases: ['works'] }]);
    expect((await cli(root, ['report', '--json'])).json.summary).toMatch(
      /^1 of 2 suites is not sound. Suite api ran no tests/,
    );
    expect((await cli(root, ['report', '--suite', 'web', '--json'])).json.standing).toBe('sound');
  });

  it('gives a model a short edition that is whole Markdown, and all of it on request, even when read-only', async () => {
    const names = Array.from({ length: 300 }, (_, n) => `case ${n}`);
    const cases = names.map((name) => failed(name, 'expected true to be false', { classname: name }));
    const problems = names.map((name) => ({ kind: 'failed', message: name.repeat(40) }));
    const root = await workspaceWith([{ cases, problems }]);
    const server = await mcp(root, { args: ['--read-only'] });
    const brief = await server.call('generate_quality_report');
    const whole = await server.call('generate_quality_report', { full: true });
    await server.close();
    expect(brief.bytes).toBeLessThanOrEqual(8000);
    expect(brief.data).toMatchObject({ complete: false, markdown: expect.stringMatching(/Written by whyred.*\n$/) });
    expect(brief.text).toContain('full: true');
    const undated = (markdown) => markdown.replace(/Written by.*/, '');
    expect(undated(whole.data.markdown)).toBe(undated((await cli(root, ['report'])).stdout));
    expect(whole.text).toContain(whole.data.markdown);
  });
});

it.each(UNSOUND_RUNS)('a run that %s looks sound in neither the report nor chat', async (words, run) => {
  const root = await workspaceWith([{ cases: ['works'] }, run]);
  const [{ stdout }] = await Promise.all([cli(root, ['report']), cli(root, ['post'], { env })]);
  for (const text of [stdout, slack.posts[0].text, teams.posts[0].text]) {
    expect(text).toContain(`Build 102 ${words}`);
    expect(text).toContain(run.problems?.[0].message ?? 'cannot vouch');
    expect(text).not.toMatch(/✅|is sound|(rate|\|) 100/);
  }
});

describe('the dashboard file', () => {
  (process.platform === 'linux' ? it : it.skip)(
    'is handed to the browser on --open, and kept when there is none',
    async () => {
      const bin = scratch({ 'xdg-open': '#!/bin/sh\necho "$1" > "$0.tmp" && /bin/mv "$0.tmp" "$0.opened"' });
      chmodSync(join(bin, 'xdg-open'), 0o755);
      const { json } = await cli(bin, ['dashboard', '--open', '--json'], { env: { PATH: bin } });
      while (!existsSync(join(bin, 'xdg-open.opened'))) await setTimeout(20);
      expect(readFileSync(join(bin, 'xdg-open.opened'), 'utf8')).toBe(`${json.path}\n`);
      const without = await cli(bin, ['dashboard', '--open', '--json'], { env: { PATH: scratch() } });
      expect(without).toMatchObject({ code: 0, json: { notes: [expect.stringContaining('No browser opened')] } });
    },
  );

  it('is written into the output folder only', async () => {
    const server = await mcp(eventful);
    const written = await server.call('export_dashboard', { filename: 'nightly', last_n: 10 });
    const refused = await server.call('export_dashboard', { filename: '../../escaped.html' });
    const opened = await server.call('export_dashboard', { open: true });
    await server.close();
    expect(written.data).toMatchObject({
      path: join(eventful, '.whyred/output/nightly.html'),
      runs: 10,
      standing: 'red',
    });
    expect([refused.isError, opened.isError]).toEqual([true, true]);
    expect(readdirSync(join(eventful, '.whyred/output'))).toEqual(['nightly.html']);
    expect(existsSync(join(eventful, 'escaped.html'))).toBe(false);
  });
});

describe('posting', () => {
  it('sends the triage to both services, and shows neither address', async () => {
    const { code, stdout, stderr } = await cli(eventful, ['post', '--link', 'https://pages.test/qa'], { env });
    expect(code).toBe(0);
    expect(stdout + stderr).not.toContain(WEBHOOK_SECRET);
    for (const { posts } of [slack, teams]) {
      expect(posts).toHaveLength(1);
      expect(posts[0].text).toMatch(/Build 130 is red[^]*total is NaN.*since build 126[^]*Cart::shows the banner/);
      expect(posts[0].links).toEqual(['https://ci.test/126', 'https://ci.test/130', 'https://pages.test/qa']);
    }
  });

  it('sends the health report to one service through MCP, and nothing on a preview', async () => {
    const server = await mcp(eventful, { env });
    const preview = await server.call('post_report', { preview: true });
    const posted = await server.call('post_report', { report: 'health', to: 'teams' });
    await server.close();
    expect(preview.text).toMatch(/Nothing was sent[^]*total is NaN/);
    expect(posted.data.deliveries).toEqual([{ service: 'teams', state: 'accepted' }]);
    expect(slack.posts).toEqual([]);
    expect(teams.posts.map(({ text }) => text)).toEqual([
      expect.stringMatching(/Flakes to quarantine[^]*ECONNREFUSED[^]*exports orders/),
    ]);
  });

  it('mentions nobody', async () => {
    await cli(await workspaceWith(hostileRuns()), ['post', 'health'], { env });
    expect([...slack.posts, ...teams.posts]).toMatchObject(Array(2).fill({ mentions: [], links: [] }));
    expect(slack.posts[0].text).toContain(HOSTILE.slice(0, 40));
  });

  it('says where the message did go when one service refuses it', async () => {
    teams.fail(/POST/, { status: 401 });
    const { code, stderr } = await cli(eventful, ['post'], { env });
    expect(code).toBe(2);
    expect(stderr.replace(/\s+/g, ' ')).toMatch(/Posted to Slack. Teams answered 401.*TEAMS_WEBHOOK_URL/);
    expect(stderr).not.toContain(WEBHOOK_SECRET);
  });

  it('names the variable to set, and is off when read-only', async () => {
    const unset = await cli(eventful, ['post', '--to', 'teams'], { env: { SLACK_WEBHOOK_URL: slack.webhook } });
    expect(unset).toMatchObject({ code: 2, stderr: expect.stringContaining('TEAMS_WEBHOOK_URL') });
    expect((await cli(eventful, ['post', '--read-only'], { env })).code).toBe(2);
    expect(slack.requests).toEqual([]);
  });

  it('has doctor check the form of an address without showing it or sending anything', async () => {
    const mistyped = { ...env, TEAMS_WEBHOOK_URL: WEBHOOK_SECRET };
    const { stdout } = await cli(eventful, ['doctor', '--json'], { env: mistyped });
    expect(stdout).toMatch(/TEAMS_WEBHOOK_URL is not a web address/);
    expect(stdout).not.toContain(WEBHOOK_SECRET);
    expect(slack.requests).toEqual([]);
  });

  it('tells the channel when no run is recorded, rather than staying silent', async () => {
    await cli(scratch(), ['post'], { env });
    expect(slack.posts[0].text).toContain('No runs are recorded yet');
  });
});
