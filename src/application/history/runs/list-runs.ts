import * as z from 'zod';
import { refOf } from '../../../domain/run.js';
import { duration, plural, shortCommit } from '../../../domain/text.js';
import { HISTORY_STORE } from '../../../ports/history-store.js';
import { common, DEFAULT_WINDOW } from '../../arguments.js';
import { table, toned } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { HISTORY_READER, NO_RUNS_REMEDY } from '../history-reader.js';
import { runSentence, runSubject, toneOfOutcome } from './run-view.js';

export const listRuns = defineOperation({
  tool: 'list_runs',
  command: 'runs',
  toolset: 'history',
  title: 'List recorded runs',
  description: 'List recorded runs, newest first, with outcome and counts.',
  effect: 'read',
  input: () => z.strictObject({ suite: common.suite, branch: common.branch, last_n: common.last_n }),
  example: 'runs --branch main --limit 10',
  needs: { reader: HISTORY_READER, store: HISTORY_STORE },
  list: 'runs',
  async run({ suite, branch, last_n = DEFAULT_WINDOW }, { reader, store }, call) {
    await reader.refresh(call);
    const found = await store.listRuns({ suite: suite && (await reader.suites(suite))[0], branch, limit: last_n + 1 });
    const runs = found.slice(0, last_n);
    if (found.length > last_n)
      call.note(`There are older runs: raise ${call.origin === 'cli' ? '--window' : 'last_n'} to list them.`);
    const latest = runs.find(({ scope }) => scope === 'full');
    const none = branch ? `No runs are recorded on branch "${branch}".` : `No runs are recorded yet. ${NO_RUNS_REMEDY}`;
    return {
      summary:
        runs.length === 0
          ? none
          : `${plural(runs.length, 'run')}.${latest ? ` ${runSentence(`The latest full one, ${runSubject(latest).replace('S', 's')}`, latest)}` : ''}`,
      count: runs.length,
      runs: runs.map((run) => ({
        ...refOf(run),
        scope: run.scope,
        filter: run.filter,
        outcome: run.outcome,
        totals: run.totals,
        durationMs: Math.round(run.durationMs),
      })),
    };
  },
  render: ({ runs }) => [
    table(
      ['Run', 'Suite', 'Build', 'Commit', 'Branch', 'Started (UTC)', 'Outcome', 'Failed', 'Tests', 'Time'],
      runs.map((run) => [
        run.id,
        runs.some(({ suite }) => suite !== run.suite) ? run.suite : '',
        run.build === run.id ? '' : run.build,
        toned('muted', shortCommit(run.commit ?? '')),
        run.branch ?? '',
        run.startedAt.slice(0, 16).replace('T', ' '),
        [toned(toneOfOutcome(run.outcome), run.outcome), run.scope === 'full' ? '' : ` (${run.scope})`],
        String(run.totals.failed),
        String(run.totals.tests),
        duration(run.durationMs),
      ]),
    ),
  ],
});
