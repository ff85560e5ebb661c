import type { Outcome } from '../../../domain/outcome.js';
import { refOf, type RunRef } from '../../../domain/run.js';
import type { Totals } from '../../../domain/test-case.js';
import { plural, shortCommit } from '../../../domain/text.js';
import { list, table, toned, type Doc } from '../../doc.js';
import type { Taken } from './intake.js';

interface TakenRun extends RunRef {
  readonly change: 'added' | 'revised' | 'unchanged';
  readonly outcome: Outcome;
  readonly totals: Totals;
  readonly problems?: readonly string[];
}

export interface TakenRuns {
  readonly summary: string;
  readonly added: number;
  readonly revised: number;
  /** Newest first. */
  readonly runs: readonly TakenRun[];
}

/** The result that `import` and `sync` share. `from` continues a sentence, such as "from 3 files". */
export function takenRuns(taken: readonly Taken[], from: string): TakenRuns {
  const runs = taken
    .toSorted((a, b) => b.run.startedAt - a.run.startedAt)
    .map(({ run, change }): TakenRun => ({
      ...refOf(run),
      change: change === 'none' ? 'unchanged' : change,
      outcome: run.outcome,
      totals: run.totals,
      problems: run.problems.length > 0 ? run.problems.map(({ message }) => message) : undefined,
    }));
  const [added, revised] = ['added', 'revised'].map((kind) => runs.filter(({ change }) => change === kind).length) as [
    number,
    number,
  ];
  const done = [added > 0 && `added ${plural(added, 'run')}`, revised > 0 && `updated ${plural(revised, 'run')}`];
  const said = done.filter(Boolean).join(' and ') || 'nothing new';
  return { summary: `${said[0]!.toUpperCase()}${said.slice(1)} ${from}.`, added, revised, runs };
}

export function renderTaken({ runs }: TakenRuns): Doc {
  return [
    table(
      ['Run', 'Suite', 'Build', 'Commit', 'Branch', 'Outcome', 'Tests', 'Failed'],
      runs.map(({ id, suite, build, commit = '', branch = '', outcome, totals }) => [
        id,
        suite,
        build === id ? '' : build,
        shortCommit(commit),
        branch,
        toned(outcome === 'passed' ? 'good' : 'bad', outcome),
        String(totals.tests),
        String(totals.failed),
      ]),
    ),
    list(runs.flatMap(({ id, problems = [] }) => problems.map((problem) => `${id}: ${problem}`))),
  ];
}
