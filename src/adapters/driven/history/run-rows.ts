import type { TestRun } from '../../../domain/run.js';
import { intact } from './packed-lists.js';
import { escaped, type Tables } from './schema.js';

export type RunRow = Tables['whyred_runs'];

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
