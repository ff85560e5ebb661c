import { randomUUID } from 'node:crypto';
import type { PackedRun, TestDirectory } from '../../../domain/history.js';
import { addsNothingTo, type RunPart, type RunRecord } from '../../../domain/run.js';
import type { HistoryStore } from '../../../ports/history-store.js';
import { batches, type Database, type Head } from './database.js';
import { PackedCache } from './packed-cache.js';
import { packList, unpackList } from './packed-lists.js';
import { packResults, unpackResults, unpackRun } from './packing.js';
import { prepareSaving, selectRuns, suiteNames } from './run-queries.js';
import { rowOf, runNumber, runOf } from './run-rows.js';
import { endOfPrefix, escaped, unescaped, type Db } from './schema.js';
import { KnownTests } from './test-directory.js';

const NO_TESTS = new KnownTests().snapshot();
const MB = 2 ** 20;

export function createSqlHistoryStore({ project, read, write, backend }: Database): HistoryStore {
  const tests = new KnownTests();
  const cache = new PackedCache(96 * MB);
  /** What was just imported is mostly asked about next. */
  const lastSaved = new PackedCache(16 * MB);
  const { insertRun, moveHead, prunedParts, putMarks } = prepareSaving(project);
  const factsOf = selectRuns(project, 'number', 'facts');
  const partsOf = selectRuns(project, 'parts');
  const resultsOf = selectRuns(project, 'columns', 'failures', 'details');
  const recordOf = selectRuns(project, 'number', 'facts', 'parts', 'columns', 'failures', 'details');

  const headOf = (db: Db): Promise<Head | undefined> =>
    db.selectFrom('whyred_projects').selectAll().where('project', '=', project).executeTakeFirst();

  async function directoryOf(db: Db): Promise<TestDirectory> {
    const head = await headOf(db);
    if (!head) return NO_TESTS;
    await tests.catchUp(db, head);
    return tests.snapshot();
  }

  async function deleteRuns(db: Db, numbers: readonly number[]): Promise<void> {
    await db.deleteFrom('whyred_runs').where('project', '=', project).where('number', 'in', numbers).execute();
    await moveHead(db, { revision: randomUUID() });
  }

  async function wasPruned(db: Db, key: string, record: RunRecord): Promise<boolean> {
    const [pruned] = await prunedParts(db, { key: escaped(key) });
    return pruned !== undefined && addsNothingTo([...unpackList<RunPart>(pruned.parts)], record.parts);
  }

  async function packedBatch(db: Db, numbers: readonly number[]): Promise<Map<number, PackedRun>> {
    const runs = db.selectFrom('whyred_runs').select(['number', 'stamp']).where('project', '=', project);
    const found = new Map<number, PackedRun>();
    const missing: number[] = [];
    for (const { number, stamp } of await runs.where('number', 'in', numbers).execute()) {
      const saved = lastSaved.get(stamp);
      const packed = cache.get(stamp) ?? (saved && cache.add(stamp, saved));
      if (packed) found.set(number, packed);
      else missing.push(number);
    }
    for (const batch of batches(missing, 25)) {
      for (const row of await runs.select(['facts', 'columns', 'failures']).where('number', 'in', batch).execute()) {
        found.set(row.number, cache.get(row.stamp) ?? cache.add(row.stamp, unpackRun(runOf(row), row)));
      }
    }
    return found;
  }

  return {
    async saveRun(key, revise, marks) {
      let keepTests: (() => void) | undefined;
      const saved = await write(async (db, head) => {
        const [row] = await recordOf(db, { key });
        const run = row && runOf(row);
        const record = revise(
          row && {
            run: run!,
            results: unpackResults(row, (await directoryOf(db)).idOf),
            parts: [...unpackList<RunPart>(row.parts)],
          },
        );
        if (marks) await putMarks(db, marks);
        if (record === null && row) {
          await deleteRuns(db, [row.number]);
          return { run: undefined, change: 'removed' as const };
        }
        if (!record || (!row && (await wasPruned(db, key, record)))) return { run, change: 'none' as const };

        const numbered = await tests.number(db, head, record.results);
        keepTests = numbered.keep;
        const number = row?.number ?? head.last_run + 1;
        const stamp = randomUUID();
        const { stored, unpacked } = packResults(record.results, numbered.numbers);
        const values = {
          stamp,
          ...rowOf({ ...record.run, key }),
          parts: packList(record.parts),
          ...stored,
        };
        await (row
          ? db
              .updateTable('whyred_runs')
              .set(values)
              .where('project', '=', project)
              .where('number', '=', number)
              .execute()
          : insertRun(db, { number, ...values }));
        await moveHead(db, {
          last_run: Math.max(number, head.last_run),
          revision: stamp,
          directory: numbered.directory,
        });
        const now = runOf({ number, facts: values.facts });
        // If the transaction fails, no row has this stamp.
        lastSaved.add(stamp, { run: now, ...unpacked });
        lastSaved.trim(1);
        return { run: now, change: row ? ('revised' as const) : ('added' as const) };
      });
      keepTests?.();
      return saved;
    },

    listRuns: (query = {}) => read([], async (db) => (await factsOf(db, query)).map(runOf)),

    suites: () => read([], async (db) => (await suiteNames(db, project)).map(unescaped)),

    packedRuns: (runs) =>
      read([], async (db) => {
        const packed: PackedRun[] = [];
        for (const numbers of batches(runs.map(({ id }) => runNumber(id)))) {
          const found = await packedBatch(db, numbers);
          packed.push(...numbers.flatMap((number) => found.get(number) ?? []));
        }
        cache.trim(packed.length);
        return packed;
      }),

    testDirectory: () => read(NO_TESTS, directoryOf),

    results: (id, query) =>
      read([], async (db) => {
        const [row] = await resultsOf(db, { id });
        return row ? unpackResults(row, (await directoryOf(db)).idOf, query) : [];
      }),

    parts: (id) =>
      read([], async (db) => {
        const [row] = await partsOf(db, { id });
        return row ? [...unpackList<RunPart>(row.parts)] : [];
      }),

    marks: (keyPrefix) =>
      read(new Map(), async (db) => {
        const rows = await db
          .selectFrom('whyred_marks')
          .select(['name', 'value'])
          .where('project', '=', project)
          .where('name', '>=', escaped(keyPrefix))
          .where('name', '<', endOfPrefix(escaped(keyPrefix)))
          .execute();
        return new Map(rows.map(({ name, value }) => [unescaped(name), unescaped(value)]));
      }),

    async saveMarks(marks) {
      if (marks.size > 0) await write((db) => putMarks(db, marks));
    },

    async pruneRuns(runs) {
      if (runs.length === 0) return;
      await write(async (db, head) => {
        for (const numbers of batches(runs.map(({ id }) => runNumber(id)))) {
          await db
            .insertInto('whyred_pruned')
            .columns(['project', 'key', 'parts'])
            .expression(
              db
                .selectFrom('whyred_runs')
                .where('project', '=', project)
                .select(['project', 'key', 'parts'])
                .where('number', 'in', numbers),
            )
            .onConflict((conflict) =>
              conflict.columns(['project', 'key']).doUpdateSet((eb) => ({ parts: eb.ref('excluded.parts') })),
            )
            .execute();
          await deleteRuns(db, numbers);
        }
        await moveHead(db, { directory: await tests.forgetUnused(db, head) });
      });
    },

    revision: () => read('', async (db) => (await headOf(db))?.revision ?? ''),
    close: () => backend.close(),
  };
}
