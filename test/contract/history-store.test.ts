import * as fc from 'fast-check';
import { sharedStores } from '../../src/adapters/driven/history/index.js';
import { FAILED, FLAKY, PASSED, SKIPPED } from '../../src/domain/history.js';
import { fakeBugLedger } from '../fakes/bug-ledger.js';
import { fakeHistoryStore } from '../fakes/history-store.js';
import { describeWithPostgres, startPostgres } from '../support/postgres.js';
import { scratch } from '../support/scratch.js';
import { recordOf, save, storesIn } from '../support/stores.js';

const error = { type: 'AssertionError', message: 'expected 2', stack: 'at cart.ts:3' };
const MIXED = [
  { name: 'adds', durationMs: 12.3, file: 'cart.ts', line: 4, tags: ['smoke'], selector: 'cart.ts:4' },
  { name: 'pays', status: 'failed', error, output: 'log', attachments: [{ name: 'shot', path: '/a.png' }] },
  { name: 'ships', status: 'skipped', skipReason: 'later', project: 'firefox' },
  {
    name: 'ships',
    status: 'flaky',
    project: 'firefox',
    error,
    attempts: [{ status: 'failed', error }, { status: 'failed', durationMs: 3, error }, { status: 'passed' }],
  },
];
const ids = (runs) => runs.map(({ id }) => id);

/** `makeStore` gives a function that opens one more handle on the same empty store, as another process would. */
function contract(makeStore) {
  let open, store, bugs, opened;
  beforeEach(async () => {
    const connect = await makeStore();
    opened = [];
    open = async () => opened[opened.push(await connect()) - 1];
    ({ history: store, bugs } = await open());
  });
  afterEach(() => Promise.all(opened.map(({ history }) => history.close())));

  it('answers when empty', async () => {
    expect(await store.listRuns()).toEqual([]);
    expect(await store.suites()).toEqual([]);
    expect(await store.results('r1')).toEqual([]);
    expect(await store.parts('nonsense')).toEqual([]);
    expect((await store.testDirectory()).size).toBe(0);
    expect((await store.marks('')).size).toBe(0);
    expect(await bugs.list()).toEqual([]);
  });

  it('gives back what was saved', async () => {
    const parts = [{ name: 'a.xml', digest: 'd1', shard: { index: 1, total: 2 } }];
    const record = recordOf('k', MIXED, { parts, build: '7', coverage: { lines: { covered: 1, total: 2 } } });
    expect(await store.saveRun('k', () => record)).toEqual({ run: { id: 'r1', ...record.run }, change: 'added' });
    const other = (await open()).history;
    expect(await other.listRuns()).toEqual([{ id: 'r1', ...record.run }]);
    expect(await other.results('r1')).toEqual(record.results);
    expect(await other.parts('r1')).toEqual(parts);
    expect(await other.results('r1', { statuses: ['flaky', 'skipped'] })).toEqual(record.results.slice(2));
    expect(await other.results('r1', { ids: ['Cart::pays', 'none'] })).toEqual([record.results[1]]);
  });

  it('gives back any results, whatever their text', async () => {
    const text = fc.oneof(fc.constantFrom('', 'a', '::', '\0', '\ud800', '"\\\n'), fc.string({ unit: 'binary' }));
    const always = { classname: text, name: text, group: text, durationMs: fc.nat(999_999).map((n) => n / 100) };
    const testCase = fc.record(
      { ...always, project: text, file: text, line: fc.nat(), tags: fc.array(text), selector: text },
      { requiredKeys: Object.keys(always) },
    );
    for (const [n, [cases, name]] of (
      await fc.sample(fc.tuple(fc.array(testCase), text), { seed: 1, numRuns: 40 })
    ).entries()) {
      const key = `${n}${name}`;
      const record = recordOf(key, cases, { suite: name, branch: name });
      const { run } = await store.saveRun(key, () => record, new Map([[key, name]]));
      expect(await store.results(run.id)).toEqual(record.results);
      expect(await store.listRuns({ key, suite: name, branch: name })).toEqual([run]);
      expect(await store.suites()).toContain(name);
      expect((await store.marks(key)).get(key)).toBe(name);
    }
  });

  it('keeps a large run whole', async () => {
    const cases = Array.from({ length: 6_000 }, (_, n) => ({
      name: `t${n}`,
      ...(n % 2 && { status: 'failed', error }),
    }));
    const record = recordOf('k', cases);
    await store.saveRun('k', () => record);
    expect(await (await open()).history.results('r1')).toEqual(record.results);
  });

  it('drops only the output of tests that never failed', async () => {
    await save(store, 'k', [{ name: 'quiet', output: 'noise' }, MIXED[1]]);
    expect((await store.results('r1')).map(({ output }) => output)).toEqual([undefined, 'log']);
  });

  it('packs runs as columns, in the order asked', async () => {
    const first = await save(store, 'a', MIXED);
    const second = await save(store, 'b', ['new', 'adds']);
    const [later, earlier] = await store.packedRuns([second, first]);
    const tests = await store.testDirectory();
    expect([...earlier.statuses]).toEqual([PASSED, FAILED, SKIPPED, FLAKY]);
    expect([...later.durations]).toEqual([5, 5]);
    expect([...later.tests].map(tests.idOf)).toEqual(['Cart::new', 'Cart::adds']);
    expect(earlier.failures).toEqual([
      { test: tests.numberOf('Cart::pays'), status: 'failed', error, failedAttempts: 1 },
      { test: tests.numberOf('Cart::ships [firefox] #2'), status: 'flaky', error, failedAttempts: 2 },
    ]);
    expect(tests.size).toBe(5);
    expect(tests.numberOf('unknown')).toBeUndefined();
    expect((await store.packedRuns([first]))[0]).toBe(earlier);
    expect(await (await open()).history.packedRuns([second, first])).toEqual([later, earlier]);
  });

  it('revises a run under its id, and other handles notice', async () => {
    const run = await save(store, 'k', ['one']);
    const [before] = await store.packedRuns([run]);
    const revision = await store.revision();
    const other = (await open()).history;
    expect(await other.saveRun('k', () => undefined)).toEqual({ run, change: 'none' });
    expect(await store.revision()).toBe(revision);

    const saved = await other.saveRun('k', (stored) => recordOf('k', [...stored.results, 'two']));
    expect(saved).toMatchObject({ run: { id: 'r1' }, change: 'revised' });
    expect(await store.revision()).not.toBe(revision);
    const [after] = await store.packedRuns([run]);
    expect(after).not.toBe(before);
    expect([...after.tests].map((await store.testDirectory()).idOf)).toEqual(['Cart::one', 'Cart::two']);
  });

  it('saves nothing when revising throws', async () => {
    const fault = new Error('no');
    const failing = () => {
      throw fault;
    };
    await expect(store.saveRun('k', failing, new Map([['m', '1']]))).rejects.toBe(fault);
    expect((await store.marks('')).size).toBe(0);
    expect((await save(store, 'k')).id).toBe('r1');
  });

  it('lists newest first, by every field', async () => {
    const r1 = await save(store, 'a', ['t'], { startedAt: 30, build: '3', commit: 'ABCDEF12', branch: 'main' });
    await save(store, 'b', ['t'], { startedAt: 10, suite: 'api', commit: 'abd0', branch: 'dev' });
    const r3 = await save(store, 'c', ['t'], { startedAt: 30, scope: 'rerun', rerunOf: 'r1' });
    const expected = [
      [{}, ['r3', 'r1', 'r2']],
      [{ limit: 1 }, ['r3']],
      [{ id: 'r2' }, ['r2']],
      [{ id: '99999999999999' }, []],
      [{ key: 'c' }, ['r3']],
      [{ suite: 'web', scope: 'full' }, ['r1']],
      [{ branch: 'dev' }, ['r2']],
      [{ build: '3' }, ['r1']],
      [{ commitPrefix: 'ab' }, ['r1', 'r2']],
      [{ commitPrefix: 'abc' }, ['r1']],
      [{ commitPrefix: '%' }, []],
      [{ rerunOf: 'r1' }, ['r3']],
      [{ before: r3 }, ['r1', 'r2']],
      [{ after: r1, suite: undefined }, ['r3']],
    ];
    for (const [query, found] of expected) expect([query, ids(await store.listRuns(query))]).toEqual([query, found]);
    expect(await store.suites()).toEqual(['api', 'web']);
  });

  it('keeps marks, with or without a run', async () => {
    await store.saveRun('k', () => undefined, new Map([['file:a', '1']]));
    await store.saveMarks(new Map(Array.from({ length: 1_200 }, (_, n) => [`ci:${n}`, 'old'])));
    await store.saveMarks(new Map([['ci:7', 'new']]));
    expect([...(await store.marks('file:'))]).toEqual([['file:a', '1']]);
    expect((await store.marks('ci:')).size).toBe(1_200);
    expect((await store.marks('ci:')).get('ci:7')).toBe('new');
  });

  it('withdraws a run, which may then be saved again', async () => {
    await save(store, 'k');
    expect(await store.saveRun('k', () => null)).toEqual({ run: undefined, change: 'removed' });
    expect(await store.saveRun('k', () => null)).toEqual({ run: undefined, change: 'none' });
    expect(await store.listRuns()).toEqual([]);
    expect((await save(store, 'k')).id).toBe('r2');
  });

  it('does not take a pruned run back, nor reuse its id', async () => {
    const parts = [{ name: 'a.xml', digest: 'd1' }];
    const run = await save(store, 'k', ['t'], { parts });
    const revision = await store.revision();
    await store.pruneRuns([run]);
    expect(await store.revision()).not.toBe(revision);
    expect(await store.packedRuns([run])).toEqual([]);
    expect(await store.suites()).toEqual([]);
    expect(await save(store, 'k', ['t'], { parts })).toBeUndefined();
    expect((await save(store, 'k', ['t'], { parts: [{ name: 'a.xml', digest: 'd2' }] })).id).toBe('r2');
  });

  it('keeps the other runs whole when some are pruned', async () => {
    const old = await save(store, 'a', ['gone', 'stays']);
    const kept = await save(store, 'b', ['stays', 'new']);
    await (await open()).history.pruneRuns([old]);
    const later = await save(store, 'c', ['gone', 'new']);
    expect(ids(await store.results(kept.id))).toEqual(['Cart::stays', 'Cart::new']);
    expect(ids(await store.results(later.id))).toEqual(['Cart::gone', 'Cart::new']);
  });

  it('gives parallel writers each run once, with the right tests', async () => {
    const keys = ['a', 'b', 'c', 'd', 'e'];
    const handles = [store, (await open()).history, (await open()).history];
    const saves = handles.flatMap((handle) =>
      keys.map((key) => handle.saveRun(key, (stored) => (stored ? undefined : recordOf(key, [key, 'shared'])))),
    );
    expect((await Promise.all(saves)).filter(({ change }) => change === 'added')).toHaveLength(5);
    for (const handle of handles) {
      for (const { id, key } of await handle.listRuns()) {
        expect(ids(await handle.results(id))).toEqual([`Cart::${key}`, 'Cart::shared']);
      }
    }
  });

  describe('bug ledger', () => {
    const bug = {
      fingerprint: 'f',
      tracker: 'jira:QA',
      state: 'filing',
      title: 'T',
      tests: [],
      reportedRuns: [],
      updatedAt: 1,
    };

    it('records, keeps and forgets a bug, per tracker', async () => {
      expect(await bugs.update('jira:QA', 'f', () => bug)).toEqual(bug);
      expect(await bugs.update('jira:QA', 'f', (stored) => stored)).toEqual(bug);
      expect(await bugs.update('jira:OPS', 'f', (stored) => stored)).toBeUndefined();
      expect(await (await open()).bugs.list()).toEqual([bug]);
      await bugs.update('jira:QA', 'f', () => undefined);
      expect(await bugs.list()).toEqual([]);
    });

    it('loses no parallel update', async () => {
      const ledgers = [bugs, (await open()).bugs, (await open()).bugs, bugs];
      await Promise.all(
        ledgers.map((ledger, n) =>
          ledger.update('jira:QA', 'f', (stored = bug) => ({ ...stored, tests: [...stored.tests, `t${n}`] })),
        ),
      );
      expect((await bugs.list())[0].tests.toSorted()).toEqual(['t0', 't1', 't2', 't3']);
    });
  });
}

describe('the in-memory stores', () =>
  contract(() => {
    const stores = { history: fakeHistoryStore(), bugs: fakeBugLedger() };
    return () => stores;
  }));

describe('the SQLite stores', () =>
  contract(() => {
    const root = scratch();
    return () => storesIn(root);
  }));

describeWithPostgres('the PostgreSQL stores', () => {
  let server;
  let projects = 0;
  beforeAll(async () => (server = await startPostgres()));
  afterAll(() => server?.remove());

  // Each test is another project of one database, so each also shows that projects are kept apart.
  contract(() => {
    const project = `project ${++projects}`;
    return () => sharedStores(server.url, project);
  });
});
