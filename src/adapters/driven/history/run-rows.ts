import { sql, type SelectQueryBuilder } from 'kysely';
import type { TestRun } from '../../../domain/run.js';
import type { RunQuery } from '../../../ports/history-store.js';
import { intact } from './packed-lists.js';
import { endOfPrefix, escaped, type Db, type Tables } from './schema.js';

type RunRow = Tables['whyred_runs'];
type Runs = SelectQueryBuilder<Tables, 'whyred_runs', object>;

/** 0, which no run has, for anything but a run's id. */
export function runNumber(id: string): number {
  return /^r[1-9]\d{0,8}$/.test(id) ? Number(id.slice(1)) : 0;
}

export function runOf({ number, facts }: Pick<RunRow, 'number' | 'facts'>): TestRun {
  return { id: `r${number}`, ...intact(() => JSON.parse(facts) as Omit<TestRun, 'id'>) };
}

export function rowOf(
  run: Omit<TestRun, 'id'>,
): Pick<RunRow, 'key' | 'suite' | 'scope' | 'started_at' | 'branch' | 'build' | 'commit' | 'rerun_of' | 'facts'> {
  const optional = (text?: string): string | null => (text === undefined ? null : escaped(text));
  return {
    key: escaped(run.key),
    suite: escaped(run.suite),
    scope: run.scope,
    started_at: run.startedAt,
    branch: optional(run.branch),
    build: optional(run.build),
    commit: optional(run.commit?.toLowerCase()),
    rerun_of: optional(run.rerunOf),
    facts: JSON.stringify({ ...run, id: undefined }),
  };
}

export function runsMatching(db: Db, project: string, query: RunQuery): Runs {
  const { id, key, suite, branch, build, scope, rerunOf, commitPrefix, before, after, limit } = query;
  let runs: Runs = db.selectFrom('whyred_runs').where('project', '=', project);
  if (id !== undefined) runs = runs.where('number', '=', runNumber(id));
  for (const [column, value] of Object.entries({ key, suite, branch, build, scope, rerun_of: rerunOf })) {
    if (value !== undefined) runs = runs.where(sql.ref(column), '=', escaped(value));
  }
  if (commitPrefix !== undefined) {
    const prefix = escaped(commitPrefix.toLowerCase());
    runs = runs.where('commit', '>=', prefix).where('commit', '<', endOfPrefix(prefix));
  }
  if (before) runs = runs.where(sql<boolean>`(started_at, number) < (${before.startedAt}, ${runNumber(before.id)})`);
  if (after) runs = runs.where(sql<boolean>`(started_at, number) > (${after.startedAt}, ${runNumber(after.id)})`);
  if (id !== undefined || key !== undefined) return limit === 0 ? runs.limit(0) : runs;
  runs = runs.orderBy('started_at', 'desc').orderBy('number', 'desc');
  return limit === undefined ? runs : runs.limit(limit);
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
