import { sql, type SelectQueryBuilder } from 'kysely';
import type { RunQuery } from '../../../ports/history-store.js';
import { batches, type Head } from './database.js';
import { prepared, type Prepared } from './prepared.js';
import { runNumber, type RunRow } from './run-rows.js';
import { endOfPrefix, escaped, type Db, type Tables } from './schema.js';

const COMPARED = ['number', 'key', 'suite', 'branch', 'build', 'scope', 'rerun_of'] as const;

/** A `RunQuery` as plain values, spelled as they are stored. */
type Filter = Partial<
  Record<(typeof COMPARED)[number], string | number> &
    Record<'commitFrom' | 'commitUntil', string> &
    Record<'beforeTime' | 'beforeNumber' | 'afterTime' | 'afterNumber' | 'limit', number>
>;

function filterOf(query: RunQuery): Filter {
  const { id, before, after, limit } = query;
  const stored = (text?: string): string | undefined => text && escaped(text);
  const commitFrom = stored(query.commitPrefix?.toLowerCase());
  return {
    number: id === undefined ? undefined : runNumber(id),
    key: stored(query.key),
    suite: stored(query.suite),
    branch: stored(query.branch),
    build: stored(query.build),
    scope: stored(query.scope),
    rerun_of: stored(query.rerunOf),
    commitFrom,
    commitUntil: commitFrom === undefined ? undefined : endOfPrefix(commitFrom),
    beforeTime: before?.startedAt,
    beforeNumber: before && runNumber(before.id),
    afterTime: after?.startedAt,
    afterNumber: after && runNumber(after.id),
    limit,
  };
}

function runsMatching(db: Db, project: string, filter: Filter): SelectQueryBuilder<Tables, 'whyred_runs', object> {
  const { commitFrom, commitUntil, beforeTime, beforeNumber, afterTime, afterNumber, limit } = filter;
  let runs = db.selectFrom('whyred_runs').where('project', '=', project);
  for (const column of COMPARED) {
    if (filter[column] !== undefined) runs = runs.where(sql.ref(column), '=', filter[column]);
  }
  if (commitFrom !== undefined) runs = runs.where('commit', '>=', commitFrom).where('commit', '<', commitUntil!);
  if (beforeTime !== undefined)
    runs = runs.where(sql<boolean>`(started_at, number) < (${beforeTime}, ${beforeNumber})`);
  if (afterTime !== undefined) runs = runs.where(sql<boolean>`(started_at, number) > (${afterTime}, ${afterNumber})`);
  if (filter.number === undefined && filter.key === undefined)
    runs = runs.orderBy('started_at', 'desc').orderBy('number', 'desc');
  return limit === undefined ? runs : runs.limit(limit);
}

/** Gives these columns of the matching runs, newest first. */
export function selectRuns<Column extends keyof RunRow>(
  project: string,
  ...columns: Column[]
): Prepared<RunQuery, Pick<RunRow, Column>> {
  const select = prepared((db, filter: Filter) =>
    runsMatching(db, project, filter).select(columns).$castTo<Pick<RunRow, Column>>(),
  );
  return (db, query) => select(db, filterOf(query));
}

/** The statements that every saved run needs. */
export interface Saving {
  readonly insertRun: Prepared<Omit<RunRow, 'project'>, unknown>;
  readonly moveHead: Prepared<Partial<Head>, unknown>;
  readonly prunedParts: Prepared<{ key: string }, { parts: Uint8Array }>;
  putMarks(db: Db, marks: ReadonlyMap<string, string>): Promise<void>;
}

export function prepareSaving(project: string): Saving {
  const upsertMarks = prepared((db, namesAndValues: readonly string[]) =>
    db
      .insertInto('whyred_marks')
      .values(
        [...batches(Object.values(namesAndValues), 2)].map(([name, value]) => ({
          project,
          name: name!,
          value: value!,
        })),
      )
      .onConflict((conflict) =>
        conflict.columns(['project', 'name']).doUpdateSet((eb) => ({ value: eb.ref('excluded.value') })),
      ),
  );
  return {
    insertRun: prepared((db, row) => db.insertInto('whyred_runs').values({ project, ...row })),
    moveHead: prepared((db, change) => db.updateTable('whyred_projects').set(change).where('project', '=', project)),
    prunedParts: prepared((db, { key }) =>
      db.selectFrom('whyred_pruned').select('parts').where('project', '=', project).where('key', '=', key),
    ),
    async putMarks(db, marks) {
      for (const batch of batches([...marks], 100)) await upsertMarks(db, batch.flat().map(escaped));
    },
  };
}

/** Hops through the index from one name to the next, where DISTINCT would visit every run. */
export async function suiteNames(db: Db, project: string): Promise<string[]> {
  const { rows } = await sql<{ suite: string }>`
    with recursive names(suite) as (
      select min(suite) from whyred_runs where project = ${project}
      union all
      select (select min(suite) from whyred_runs where project = ${project} and suite > names.suite)
      from names where suite is not null
    ) select suite from names where suite is not null`.execute(db);
  return rows.map(({ suite }) => suite);
}
