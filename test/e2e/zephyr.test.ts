import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startJira } from '../fakes/jira-server.js';
import { startZephyr } from '../fakes/zephyr-server.js';
import { scratch } from '../support/scratch.js';
import { recordOf, save, storesIn } from '../support/stores.js';
import { cli, mcp } from '../support/whyred.js';

let zephyr, jira, root, env, server;

beforeEach(async () => {
  [zephyr, jira] = await Promise.all([startZephyr(), startJira()]);
  root = scratch({ 'whyred.config.json': { jira: { projectKey: 'QA' } } });
  env = { ...zephyr.env, ...jira.env };
  server = await mcp(root, { env });
});
afterEach(() => Promise.all([server.close(), zephyr.close(), jira.close()]));

async function done(tool, input?) {
  const { isError, text, data } = await server.call(tool, input);
  if (isError) throw new Error(text);
  return data;
}

async function refusal(tool, input?) {
  const { isError, text } = await server.call(tool, input);
  expect(isError).toBe(true);
  return text;
}

const newCase = async (fields = {}) =>
  (await done('create_test_case', { projectKey: 'QA', name: 'Pay', ...fields })).key;

describe('the test library', () => {
  it('reads projects, folders and reference data', async () => {
    expect(await done('list_projects', { maxResults: 1 })).toMatchObject({ projects: [{ key: 'QA' }], nextStartAt: 1 });
    expect((await done('get_project', { projectId: 2 })).project.key).toBe('OPS');
    const { folder } = await done('create_folder', { projectKey: 'QA', name: 'Nightly', folderType: 'TEST_CYCLE' });
    const inner = await done('create_folder', { projectKey: 'QA', name: 'Web', parentFolderId: String(folder.id) });
    expect((await done('get_folder', { folderId: inner.folder.id })).folder).toMatchObject({
      parentId: folder.id,
      folderType: 'TEST_CYCLE',
    });
    expect((await done('list_folders', { projectKey: 'QA' })).folders).toHaveLength(2);
    expect((await done('list_folders', { folderId: folder.id })).folders).toEqual([inner.folder]);
    const { statuses, priorities } = await done('get_reference_data', { projectKey: 'QA' });
    expect(statuses.map(({ name }) => name)).toEqual(['Draft', 'Approved', 'Deprecated']);
    expect((await done('list_statuses', { projectKey: 'QA' })).statuses).toEqual(statuses);
    expect((await done('list_priorities', { projectKey: 'QA' })).priorities).toEqual(priorities);
  });

  it('sends all that a case is given, and keeps it through parallel updates', async () => {
    const { folder } = await done('create_folder', { projectKey: 'QA', name: 'Cart' });
    const testCaseKey = await newCase({
      objective: 'Why',
      description: 'More',
      precondition: 'First',
      priorityName: 'high',
      component: 'Checkout',
      labels: ['smoke'],
      estimatedTime: 1.5,
      folderId: String(folder.id),
      steps: [{ description: 'Open', expectedResult: 'Shown', data: 'cart 1' }],
    });
    const changes = [{ name: 'Pay by card' }, { statusName: 'Approved' }, { customFields: { Area: 'Cart' } }];
    await Promise.all(changes.map((change) => done('update_test_case', { testCaseKey, ...change })));
    expect(zephyr.state.cases).toMatchObject([
      { estimatedTime: 90_000, component: { id: 10010 }, owner: { accountId: 'owner-1' } },
    ]);
    expect(zephyr.state.steps[testCaseKey]).toEqual([
      { inline: { description: 'Open', expectedResult: 'Shown', testData: 'cart 1' } },
    ]);
    expect((await done('get_test_case', { testCaseKey })).testCase).toMatchObject({
      ...Object.assign({}, ...changes),
      objective: 'Why<br><br>More',
      precondition: 'First',
      priorityName: 'High',
      labels: ['smoke'],
      estimatedTime: 1.5,
    });
    expect((await done('list_test_cases', { folderId: folder.id })).testCases).toMatchObject([
      { key: testCaseKey, statusName: 'Approved' },
    ]);
  });

  it('swaps steps and scripts only when asked, and keeps what it removed', async () => {
    const steps = Array.from({ length: 250 }, (_, i) => ({ description: `Step ${i + 1}` }));
    const testCaseKey = await newCase({ steps });
    expect((await done('get_test_steps', { testCaseKey, startAt: 249 })).steps).toEqual([
      { number: 250, description: 'Step 250' },
    ]);
    const all = await server.call('get_all_test_steps', { testCaseKey });
    expect([all.data.total, all.bytes <= 8192]).toEqual([250, true]);

    const bdd = { testCaseKey, feature: 'Checkout', scenario: 'Card', steps: ['Given a cart', 'Then I pay'] };
    expect(await refusal('create_bdd_test_script', bdd)).toContain('250 steps');
    const { removed } = await done('create_bdd_test_script', { ...bdd, replace: true });
    expect(removed.steps[0]).toEqual(steps[0]);
    expect(JSON.parse(readFileSync(join(root, removed.savedTo), 'utf8'))).toEqual({ steps });
    const script = { type: 'bdd', text: '# Feature: Checkout\n# Scenario: Card\nGiven a cart\nThen I pay' };
    expect((await done('get_test_script', { testCaseKey })).script).toEqual(script);

    expect((await done('create_test_script', { testCaseKey, text: 'Just pay' })).removed.script).toEqual(script);
    const one = { testCaseKey, steps: [steps[0]] };
    expect(await refusal('append_test_steps', one)).toContain('plain script');
    expect(await done('append_test_steps', { ...one, replace: true })).toMatchObject({
      stepCount: 1,
      removed: { script: { text: 'Just pay' } },
    });
  });

  it('refuses bad keys before any request, and bad names before any write', async () => {
    expect(await refusal('get_test_case', { testCaseKey: '../projects-T1' })).toContain('QA-T12');
    expect(await refusal('list_folders', { projectKey: 'q a' })).toContain('capitals');
    expect(await refusal('get_folder', { folderId: '12x' })).toContain('123');
    expect(
      await refusal('create_bdd_test_script', { testCaseKey: 'QA-T1', feature: 'a', scenario: 'b', steps: ['click'] }),
    ).toContain('"click"');
    expect(zephyr.requests).toEqual([]);
    const fields = { projectKey: 'QA', name: 'Pay' };
    expect(await refusal('create_test_case', { ...fields, priorityName: 'Urgent' })).toContain('Normal, High, Low');
    expect(await refusal('create_test_case', { ...fields, objective: `Use ${env.JIRA_API_TOKEN}` })).toContain(
      'JIRA_API_TOKEN',
    );
    expect(await refusal('get_all_test_steps', { testCaseKey: 'QA-T9' })).toContain('no test case QA-T9');
    expect(zephyr.seen(/^P/)).toEqual([]);
  });

  it('has doctor check the key, without showing it', async () => {
    const check = async (key) =>
      (await cli(root, ['doctor'], { env: { ...zephyr.env, ZEPHYR_API_TOKEN: key } })).stdout;
    expect(await check(env.ZEPHYR_API_TOKEN)).toContain('QA, OPS');
    const report = await check('an-expired-key-123');
    expect(report).toContain('401');
    expect(report).not.toContain('an-expired-key-123');
  });
});

describe('publish_run', () => {
  const error = { message: 'Total is <b>wrong</b> for password=hunter2secret' };
  const TESTS = [
    { name: 'QA-T1 pays', project: 'chromium' },
    { name: 'QA-T1 pays', project: 'webkit', status: 'failed', error },
    { name: 'test_QA_T2_ships', status: 'flaky', error: { message: 'Slow' } },
    { name: 'refunds', tags: ['@QA-T3'], status: 'skipped' },
    { name: 'QA-T99 is gone' },
    { name: 'has no case', status: 'failed', error: { message: 'No key' } },
  ];
  const FACTS = { build: '7', commit: 'abcdef0123456789', environment: 'staging', url: 'https://ci.example.com/7' };
  const publish = (...args) => cli(root, ['zephyr', 'publish-run', '--json', ...args], { env });
  let stores;

  beforeEach(async () => {
    for (let i = 0; i < 3; i++) await newCase();
    stores = storesIn(root);
    await save(stores.history, 'build-7', TESTS, FACTS);
  });
  afterEach(() => stores.history.close());

  it('makes one cycle, and links a bug that is filed later', async () => {
    expect((await publish('--preview')).json.executions).toHaveLength(3);
    expect(zephyr.state.cycles).toEqual([]);
    expect(await done('publish_run')).toMatchObject({
      cycle: { key: 'QA-R1', name: 'web: build 7 (abcdef01) on staging' },
      unknownCases: ['QA-T99'],
      unmatchedTests: 2,
      notes: [expect.stringContaining('has no case')],
      executions: [
        { testCaseKey: 'QA-T1', statusName: 'Fail', tests: 2 },
        { testCaseKey: 'QA-T2', statusName: 'Pass' },
        { testCaseKey: 'QA-T3', statusName: 'Not Executed' },
      ],
    });
    const writes = zephyr.seen(/^P/).length;
    expect((await publish()).json.summary).toContain('Nothing was changed');
    expect(zephyr.seen(/^P/)).toHaveLength(writes);

    await done('create_jira_bug', {
      testName: 'QA-T1 pays [webkit]',
      summary: 'Wrong total',
      description: 'It is wrong',
    });
    expect((await done('publish_run')).linked).toBe(1);
    const failed = zephyr.state.executions.find(({ testCase }) => testCase.self.includes('QA-T1/'));
    expect(failed.links.issues).toEqual([{ issueId: Number(jira.issues[0].id) }]);
    expect(failed.comment).toContain('Total is &lt;b&gt;wrong&lt;/b&gt;');
    expect(zephyr.requests.map(({ text }) => text).join()).not.toContain('hunter2secret');
  });

  it('makes one cycle from parallel processes, with throttling and lost replies', async () => {
    zephyr.latencyMs = 10;
    zephyr.fail(/^POST \/testexecutions/, { status: 429, headers: { 'retry-after': '0' } });
    zephyr.fail(/^POST \/testcycles$/, { drop: true, afterHandling: true });
    zephyr.fail(/^POST \/testexecutions/, { status: 504, afterHandling: true, times: 2 });
    const results = await Promise.all([
      publish().then(({ json }) => json),
      publish().then(({ json }) => json),
      done('publish_run'),
    ]);
    expect(results.map(({ cycle }) => cycle.key)).toEqual(['QA-R1', 'QA-R1', 'QA-R1']);
    expect([zephyr.state.cycles.length, zephyr.state.executions.length]).toEqual([1, 3]);
  });

  it("finishes an interrupted attempt, follows a revised run, and leaves a person's verdict", async () => {
    zephyr.fail(({ body }) => body?.testCaseKey === 'QA-T2', { status: 403 });
    expect(await refusal('publish_run')).toContain('403');
    const executionOf = (key) => zephyr.state.executions.find(({ testCase }) => testCase.self.includes(`${key}/`));
    executionOf('QA-T1').testExecutionStatus = { id: 1 };
    await stores.history.saveRun('build-7', () =>
      recordOf('build-7', TESTS.with(3, { ...TESTS[3], status: 'passed' }), FACTS),
    );
    expect(await done('publish_run')).toMatchObject({ cycleCreated: false, created: 1, updated: 1 });
    expect([zephyr.state.executions.length, executionOf('QA-T1').testExecutionStatus]).toEqual([3, { id: 1 }]);
  });

  it('makes no cycle for a run without case keys', async () => {
    await save(stores.history, 'build-8', ['plain'], { startedAt: 1_800_000_000_000 });
    expect(await refusal('publish_run')).toContain('No test of the run names a test case');
    expect(zephyr.state.cycles).toEqual([]);
  });
});
