import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { INPUT_SCHEMAS } from '../../src/adapters/driving/mcp/input-schemas.js';
import { builds, junitXml } from '../support/junit-xml.js';
import { isAlive } from '../support/runners.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { cli, mcp } from '../support/whyred.js';

const MODERN = { pin: '2026-07-28' };
const servers = [];
async function serve(files = {}, options = {}) {
  const dir = scratch(files);
  servers.push(await mcp(dir, options));
  return { dir, ...servers.at(-1) };
}
afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

/** A suite that copies next.xml to its report, once the file `go` exists. */
const suite = (more = {}) => ({
  'whyred.config.json': { suites: [{ name: 'web', command: 'node suite.cjs', junitReport: 'out.xml' }] },
  'suite.cjs': `const fs = require('fs');
    fs.writeFileSync('pid', String(process.pid));
    setInterval(() => {
      if (!fs.existsSync('go')) return;
      fs.copyFileSync('next.txt', 'out.xml');
      process.exit(fs.readFileSync('out.xml', 'utf8').includes('<failure') ? 1 : 0);
    }, 20);`,
  'next.txt': junitXml({ pays: true, 'applies a coupon': 'total was 90, password=letmein99' }),
  ...more,
});

async function until(condition) {
  while (!condition()) await setTimeout(20);
}

it('runs a suite, says why it is red, and drafts the bug', async () => {
  const { call, dir } = await serve(suite({ go: '', 'next.txt': junitXml({ pays: true, 'applies a coupon': true }) }));
  expect((await call('list_test_suites')).text).toContain('web');
  expect((await call('run_tests', { suite: 'web' })).data.outcome).toBe('passed');

  writeFiles(dir, { 'next.txt': suite()['next.txt'] });
  const run = await call('run_tests', { suite: 'web' });
  expect(run.data).toMatchObject({ outcome: 'failed', totals: { tests: 2, passed: 1, failed: 1 } });
  expect((await call('get_test_results', { suite: 'web' })).data.outcome).toBe('failed');
  expect((await call('list_runs')).data.runs.map(({ outcome }) => outcome)).toEqual(['failed', 'passed']);
  expect((await call('triage')).data.failures).toMatchObject([{ id: 'shop::applies a coupon' }]);
  expect((await call('get_failure_details', { testName: 'COUPON' })).data.message).toBe(
    'total was 90, password=[masked]',
  );

  const bug = await call('create_jira_bug', {
    summary: 'Coupons are ignored',
    description: 'Seen today.',
    testName: 'coupon',
  });
  expect(bug.isError).toBe(false);
  const drafts = readdirSync(join(dir, '.whyred/drafts')).map((name) =>
    readFileSync(join(dir, '.whyred/drafts', name), 'utf8'),
  );
  expect(drafts).toEqual([expect.stringContaining('total was 90')]);
});

describe('the tool list', () => {
  it('fits 20 KB with nothing configured', async () => {
    const { tools } = await (await serve()).client.listTools();
    const listed = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    expect(listed).toHaveLength(26);
    expect(Buffer.byteLength(JSON.stringify(listed))).toBeLessThanOrEqual(20_000);
  });

  it.each(['jira', 'github', 'gitlab'])(
    'has the schemas that the source derives, with %s as tracker',
    async (tracker) => {
      const { client } = await serve(
        { 'whyred.config.json': { tracker, testDataFile: 'data.json', cassettes: 'tapes' } },
        { args: ['--enable-writes'], env: { ZEPHYR_API_TOKEN: 'unused-token' } },
      );
      const { tools } = await client.listTools();
      const named = (name) => tools.find((tool) => tool.name === name).inputSchema;
      expect(named(`create_${tracker}_bug`).properties).toHaveProperty('testName');
      expect(named('get_folder').required).toEqual(['folderId']);
      for (const { name, inputSchema } of tools) expect(inputSchema).toEqual(INPUT_SCHEMAS[name]);
    },
  );

  it('follows --read-only, which outranks --enable-writes', async () => {
    const { client, call, dir } = await serve(suite({ go: '' }), { args: ['--read-only', '--enable-writes'] });
    const { tools } = await client.listTools();
    expect(tools.filter((tool) => !tool.annotations.readOnlyHint)).toEqual([]);
    expect(await call('run_tests', { suite: 'web' })).toMatchObject({
      isError: true,
      text: expect.stringContaining('--read-only'),
    });
    expect(existsSync(join(dir, 'pid'))).toBe(false);
  });

  it('follows --toolsets, and doctor names what turns the rest on', async () => {
    const { tools, call } = await serve({}, { args: ['--toolsets', 'history'] });
    expect(await tools()).toContain('triage');
    expect(await tools()).not.toContain('run_tests');
    expect((await call('get_doctor_report')).text).toContain('Add "suites" to --toolsets');
  });
});

it('has doctor ask for a report folder only until a suite has run', async () => {
  const { call } = await serve({ 'whyred.config.json': { suites: [{ name: 'web', command: 'node --version' }] } });
  const reports = async () =>
    (await call('get_doctor_report')).data.checks.find(({ subject }) => subject === 'reports');
  expect((await reports()).status).toBe('warning');
  await call('run_tests');
  expect((await reports()).status).toBe('ok');
});

describe('a fault', () => {
  it('names the argument and lists the valid ones', async () => {
    const { call } = await serve();
    expect((await call('list_runs', { suit: 'web' })).text).toMatch(/Unknown argument "suit".*suite, branch/);
    expect((await call('get_failure_details', { suite: null })).text).toContain('testName is required');
  });

  it('in the config fails calls until it is mended, with no restart', async () => {
    const { call, dir } = await serve({ 'whyred.config.json': '{\n"suites": [}' });
    expect(await call('list_test_suites')).toMatchObject({ isError: true, text: expect.stringContaining('line 2') });
    expect((await call('get_doctor_report')).data.errors).toBe(1);
    writeFiles(dir, suite());
    expect(await call('list_test_suites')).toMatchObject({ isError: false, text: expect.stringContaining('web') });
  });

  it('is a path outside the workspace', async () => {
    const outside = scratch({ 'junit.xml': junitXml({ pays: true }) });
    const { call } = await serve();
    for (const path of [join(outside, 'junit.xml'), '../*/junit.xml', `{.,${outside}}/junit.xml`]) {
      expect(await call('get_test_results', { path })).toMatchObject({ isError: true });
    }
  });
});

it('keeps every reply within 8 KB, for 500 failures and a 1 MB message', async () => {
  const failures = Object.fromEntries(
    Array.from({ length: 500 }, (_, i) => [`case ${i}`, `wrong ${'abcdefghij'[i % 10].repeat(3 + (i % 47))}`]),
  );
  const report = junitXml({ huge: 'é"'.repeat(500_000), ...failures });
  const { call } = await serve(suite({ go: '', 'next.txt': report }));
  const calls = [
    ['run_tests', { suite: 'web' }],
    ['run_tests', { suite: 'web' }],
    ...[
      'triage',
      'get_run_summary',
      'compare_runs',
      'get_failure_clusters',
      'detect_regressions',
      'generate_quality_report',
    ].map((tool) => [tool, {}]),
    ['get_failure_details', { testName: 'huge' }],
  ];
  for (const [tool, input] of calls) {
    const { bytes, isError, text } = await call(tool, input);
    expect({ tool, isError, fits: bytes <= 8000, whole: !text.includes('too large') }).toEqual({
      tool,
      isError: false,
      fits: true,
      whole: true,
    });
  }
  expect((await call('get_run_summary', { cursor: '499' })).data.failures.map(({ id }) => id)).toEqual([
    'shop::case 498',
    'shop::case 499',
  ]);
});

describe('long work', () => {
  const impatient = { env: { WHYRED_JOB_AFTER_SECONDS: '0.2' } };
  async function finish(call, jobId, more = {}) {
    for (;;) {
      const reply = await call('wait_for_job', { jobId, ...more });
      if (reply.data?.state !== 'running') return reply;
    }
  }
  async function pidOfSuite(dir) {
    await until(() => existsSync(join(dir, 'pid')) && readFileSync(join(dir, 'pid'), 'utf8') !== '');
    return readFileSync(join(dir, 'pid'), 'utf8');
  }

  it('becomes a job that gives the result', async () => {
    const { call, dir } = await serve(suite(), impatient);
    const { data } = await call('run_tests', { suite: 'web' });
    expect(data).toMatchObject({ state: 'running' });
    expect(data.outcome).toBeUndefined();
    writeFiles(dir, { go: '' });
    expect((await finish(call, data.jobId)).data.outcome).toBe('failed');
    expect((await call('wait_for_job', { jobId: 'job-99' })).text).toContain(data.jobId);
  });

  it('is cancelled through its job', async () => {
    const { call, dir } = await serve(suite(), impatient);
    const { data } = await call('run_tests', { suite: 'web' });
    const pid = await pidOfSuite(dir);
    expect((await finish(call, data.jobId, { cancel: true })).data.outcome).toBe('cancelled');
    expect(isAlive(pid)).toBe(false);
  });

  it.each(['legacy', MODERN])('sends progress, and is cancelled with its request: %j', async (mode) => {
    const { call, dir } = await serve(suite(), { mode });
    const [controller, messages] = [new AbortController(), []];
    const reply = call(
      'run_tests',
      { suite: 'web' },
      { signal: controller.signal, onprogress: ({ message }) => messages.push(message) },
    );
    const pid = await pidOfSuite(dir);
    controller.abort();
    await expect(reply).rejects.toThrow();
    await until(() => !isAlive(pid));
    expect(messages[0]).toContain('web');
  });

  it.each(['SIGINT', 'SIGTERM', 'end of stdin'])('leaves no child alive after %s', async (ending) => {
    const server = await serve(suite(), impatient);
    await server.call('run_tests', { suite: 'web' });
    const pid = await pidOfSuite(server.dir);
    if (ending === 'end of stdin') await server.close();
    else process.kill(server.pid, ending);
    await until(() => !isAlive(server.pid));
    expect(isAlive(pid)).toBe(false);
  });
});

it.each([
  ['2025', 'legacy', (client, uri) => client.subscribeResource({ uri })],
  ['2026', MODERN, (client, uri) => client.listen({ resourceSubscriptions: [uri] })],
])('serves resources, and tells subscribers of a new run, in the protocol of %s', async (_, mode, subscribe) => {
  const config = { reports: 'reports', suites: [{ name: 'web', command: 'true', env: { LOGIN: 'hunter2' } }] };
  const { client, dir } = await serve({ ...builds([{ pays: true }]), 'whyred.config.json': config }, { mode });
  const read = async (uri) => JSON.parse((await client.readResource({ uri })).contents[0].text);
  expect((await read('whyred://config')).config.suites[0].env).toEqual(['LOGIN']);
  await expect(read('whyred://runs/r99')).rejects.toMatchObject({ code: -32602, data: { uri: 'whyred://runs/r99' } });

  const updated = new Promise((resolve) => client.setNotificationHandler('notifications/resources/updated', resolve));
  await subscribe(client, 'whyred://runs/recent');
  writeFiles(dir, { 'reports/build-2.xml': builds([{}, { pays: 'declined' }])['reports/build-2.xml'] });
  expect((await updated).params.uri).toBe('whyred://runs/recent');
  const [latest] = (await read('whyred://runs/recent')).runs;
  expect(await read(`whyred://runs/${latest.id}`)).toMatchObject({ outcome: 'failed', run: { build: '2' } });
});

it('answers a script that closes stdin right after its requests', async () => {
  const client = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'script', version: '1' } };
  const input = [
    { method: 'initialize', params: client },
    { method: 'tools/call', params: { name: 'triage' } },
  ].map((request, id) => `${JSON.stringify({ jsonrpc: '2.0', id, ...request })}\n`);
  const dir = scratch(builds([{ pays: 'declined' }]));
  const { code, stdout } = await cli(dir, ['serve', '--reports', 'reports'], { input: input.join('') });
  expect(code).toBe(0);
  expect(JSON.parse(stdout.trim().split('\n').at(-1)).result.structuredContent.outcome).toBe('failed');
});

it('offers prompts that name only listed tools', async () => {
  const textOf = async ({ client }) =>
    (await client.getPrompt({ name: 'triage_failures', arguments: { suite: 'web' } })).messages[0].content.text;
  const server = await serve();
  expect((await server.client.listPrompts()).prompts.map(({ name }) => name)).toEqual([
    'triage_failures',
    'nightly_triage',
  ]);
  expect(await textOf(server)).toMatch(/run_tests for the suite "web"[^]*rerun_failures[^]*create_jira_bug/);
  expect(await textOf(await serve({}, { args: ['--read-only'] }))).not.toMatch(/run_tests|create_jira_bug/);
});
