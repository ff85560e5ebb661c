import { createHttp } from '../../src/adapters/driven/http/client.js';
import { createZephyrCloud } from '../../src/adapters/driven/zephyr/zephyr-cloud.js';
import { fakeTestManagement } from '../fakes/test-management.js';
import { startZephyr } from '../fakes/zephyr-server.js';
import { testCall } from '../support/call.js';

let server;
let library;
afterEach(() => server?.close());

/** `spoil` makes the stand-in misbehave. */
async function onStandIn(spoil?) {
  server = await startZephyr();
  spoil?.(server);
  return createZephyrCloud(createHttp({ backoffMs: 1 }), server.env, { settleMs: 1 });
}

const everyOther = () => {
  let requests = 0;
  return () => requests++ % 2 === 0;
};
const isPost = ({ method, path }) => method === 'POST' && !path.endsWith('testscript');
const numbered = (count, from = 0) => Array.from({ length: count }, (_, i) => ({ description: `Step ${from + i}` }));
const RESULT = { statusName: 'Fail', comment: 'Broke', executionTime: 5, actualEndDate: '2026-01-02T03:04:05Z' };

describe.each([
  ['the fake', async () => ((server = undefined), fakeTestManagement())],
  ['Zephyr', () => onStandIn()],
  [
    'Zephyr that throttles',
    () => onStandIn((z) => z.fail(everyOther(), { status: 429, headers: { 'retry-after': '0' }, times: Infinity })),
  ],
  [
    'Zephyr that drops replies',
    () => onStandIn((z) => z.fail(isPost, { drop: true, afterHandling: true, times: Infinity })),
  ],
  [
    'Zephyr that times out after writing',
    () => onStandIn((z) => z.fail(isPost, { status: 504, afterHandling: true, times: Infinity })),
  ],
])('TestManagement: %s', (_, open) => {
  beforeEach(async () => {
    library = (await open()).open(testCall());
  });

  it('reads projects by id or key, and their choices', async () => {
    expect(await library.projects({ maxResults: 1 })).toMatchObject({
      values: [{ key: 'QA' }],
      total: 2,
      isLast: false,
    });
    expect(await library.project('2')).toEqual(await library.project('OPS'));
    await expect(library.project('NONE')).rejects.toThrow('404');
    const names = ({ values }) => values.map(({ name }) => name);
    expect(names(await library.statuses({ projectKey: 'QA', statusType: 'TEST_CASE' }))).toEqual([
      'Draft',
      'Approved',
      'Deprecated',
    ]);
    expect(names(await library.priorities('QA', { startAt: 1 }))).toEqual(['High', 'Low']);
    expect(names(await library.environments('QA'))).toEqual(['Staging']);
  });

  it('makes a folder once for each name and parent', async () => {
    const wanted = { name: 'Cart', folderType: 'TEST_CASE' };
    const top = await library.ensureFolder('QA', wanted);
    const inner = await library.ensureFolder('QA', { ...wanted, parentId: top.folder.id });
    expect([top.created, inner.created]).toEqual([true, true]);
    expect(await library.ensureFolder('QA', wanted)).toEqual({ folder: top.folder, created: false });
    expect(await library.folder(inner.folder.id)).toMatchObject({ name: 'Cart', parentId: top.folder.id });
    expect((await library.folders({ projectKey: 'QA' })).values).toHaveLength(2);
  });

  it('tells cases of one name apart', async () => {
    const keys = [await library.createCase('QA', { name: 'Pay' }), await library.createCase('QA', { name: 'Pay' })];
    expect(keys).toEqual(['QA-T1', 'QA-T2']);
    expect((await library.cases({ projectKey: 'QA' })).total).toBe(2);
    expect(await library.findCase('QA-T3')).toBeUndefined();
  });

  it('keeps every field that an update does not name', async () => {
    const { folder } = await library.ensureFolder('QA', { name: 'Cart', folderType: 'TEST_CASE' });
    const [, high] = (await library.priorities('QA')).values;
    const kept = {
      objective: 'Why',
      precondition: 'First',
      labels: ['smoke'],
      estimatedMs: 90_000,
      folderId: folder.id,
      componentId: 7,
    };
    const key = await library.createCase('QA', {
      name: 'Pay',
      priority: high,
      customFields: { Area: 'Cart' },
      ...kept,
    });
    await library.updateCase(key, { name: 'Pay by card', objective: undefined, customFields: { Reviewed: true } });
    const customFields = { Area: 'Cart', Reviewed: true };
    expect(await library.findCase(key)).toMatchObject({
      name: 'Pay by card',
      priorityId: high.id,
      customFields,
      ...kept,
    });
  });

  it('appends any number of steps in order, with no blank one in front', async () => {
    const key = await library.createCase('QA', { name: 'Long' });
    expect((await library.steps(key)).values).toEqual([]);
    expect(await library.appendSteps(key, numbered(230))).toBe(230);
    const last = { description: 'Pay', expectedResult: 'Paid', data: 'card 4' };
    expect(await library.appendSteps(key, [last])).toBe(231);
    expect((await library.steps(key)).values).toEqual([...numbered(230), last]);
    expect(await library.steps(key, { startAt: 100, maxResults: 90 })).toEqual({
      values: numbered(90, 100),
      total: 231,
      isLast: false,
    });
  });

  it('holds steps or a script, never both', async () => {
    const key = await library.createCase('QA', { name: 'Pay' });
    const script = { type: 'bdd', text: 'Given a cart' };
    await library.appendSteps(key, numbered(2));
    await library.writeScript(key, script);
    expect([await library.script(key), (await library.steps(key)).values]).toEqual([script, []]);
    await library.appendSteps(key, numbered(1));
    expect([await library.script(key), (await library.steps(key)).values]).toEqual([undefined, numbered(1)]);
  });

  it('keeps a cycle with its executions and links', async () => {
    const caseKey = await library.createCase('QA', { name: 'Pay' });
    const { key } = await library.createCycle('QA', { name: 'Nightly', marker: 'mark-1', description: 'All' });
    await library.linkCycle(key, 'https://ci.example.com/1', 'CI build');
    expect(await library.findCycle('QA', 'mark-1')).toMatchObject({
      key: 'QA-R1',
      name: 'Nightly',
      urls: ['https://ci.example.com/1'],
    });
    expect(await library.findCycle('QA', 'mark-2')).toBeUndefined();

    await library.createExecution(key, caseKey, RESULT);
    const [{ id, statusId }] = await library.executions(key);
    await library.linkExecution(id, 501);
    await library.updateExecution(id, { ...RESULT, statusName: 'Pass', comment: 'Mended' });
    expect(await library.executions(key)).toMatchObject([
      { id, testCaseKey: caseKey, comment: 'Mended', issueIds: [501], statusId: statusId - 1 },
    ]);
  });
});

describe('Zephyr, when a write never arrives', () => {
  it('does not take an older case of that name for the new one, nor send the write again', async () => {
    library = (await onStandIn()).open(testCall());
    await library.createCase('QA', { name: 'Pay' });
    server.fail(/^POST/, { status: 502 });
    await expect(library.createCase('QA', { name: 'Pay' })).rejects.toMatchObject({
      remedy: expect.stringContaining('No sign'),
    });
    expect(server.seen(/^POST/)).toHaveLength(2);
  });

  it('says how many steps were written', async () => {
    library = (await onStandIn()).open(testCall());
    const key = await library.createCase('QA', { name: 'Pay' });
    server.fail(({ body }) => body?.mode === 'APPEND', { status: 400, json: { message: 'No' } });
    await expect(library.appendSteps(key, numbered(150))).rejects.toThrow('first 100 of 150');
  });
});
