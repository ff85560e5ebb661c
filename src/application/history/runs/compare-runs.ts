import * as z from 'zod';
import { compare } from '../../../domain/compare.js';
import { WhyredError } from '../../../domain/errors.js';
import { refOf, runLabel, type TestRun } from '../../../domain/run.js';
import { duration } from '../../../domain/text.js';
import { HISTORY_STORE, type HistoryStore } from '../../../ports/history-store.js';
import { common, DEFAULT_WINDOW } from '../../arguments.js';
import { heading, list, table, toned, type Doc, type Tone } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { HISTORY_READER } from '../history-reader.js';
import { errorLine, runSentence, runSubject } from './run-view.js';

/** The run before on the same branch and environment; failing that, as on a branch's first build, any. */
async function predecessor(run: TestRun, store: HistoryStore): Promise<TestRun> {
  const earlier = await store.listRuns({ suite: run.suite, scope: 'full', before: run, limit: DEFAULT_WINDOW });
  const alike = earlier.filter(({ environment }) => environment === run.environment);
  const found = alike.find(({ branch }) => branch === run.branch) ?? alike[0] ?? earlier[0];
  if (found) return found;
  throw new WhyredError(
    'input',
    `Suite "${run.suite}" has no full run before ${runLabel(run)}.`,
    'Compare once it has run twice.',
  );
}

function section(title: string, tone: Tone, tests: readonly { id: string; message?: string }[]): Doc {
  return [heading(title), list(tests.map(({ id, message }) => [toned(tone, id), message ? ` – ${message}` : '']))];
}

export const compareRuns = defineOperation({
  tool: 'compare_runs',
  command: 'compare',
  toolset: 'history',
  title: 'Compare two runs',
  description: 'Tests newly failing, fixed, slower, added and removed. Default: the latest run against the one before.',
  effect: 'read',
  input: () =>
    z.strictObject({
      base: common.run.describe('The earlier run'),
      run: common.run,
      suite: common.suite,
      branch: common.branch,
    }),
  positionals: ['base', 'run'],
  example: 'compare 1041 1042',
  needs: { reader: HISTORY_READER, store: HISTORY_STORE },
  list: 'newlyFailing',
  async run({ base, ...selection }, { reader, store }, call) {
    await reader.refresh(call);
    const head = await reader.selectRun(selection);
    const earlier = base
      ? await reader.selectRun({ ...selection, run: base, suite: head.suite })
      : await predecessor(head, store);
    const [before, after] = await store.packedRuns([earlier, head]);
    const tests = await store.testDirectory();
    const { slower, pace, ...changed } = compare(before!, after!);
    for (const run of [earlier, head]) {
      if (run.problems.length > 0 || run.outcome === 'empty' || run.scope !== 'full')
        call.note(runSentence(runSubject(run), run));
    }
    const errors = new Map(after!.failures.map(({ test, error }) => [test, error]));
    const named = (numbers: number[]): { id: string }[] => numbers.map((test) => ({ id: tests.idOf(test) }));
    const counts = {
      newlyFailing: changed.newlyFailing.length,
      stillFailing: changed.stillFailing.length,
      fixed: changed.fixed.length,
      newlySkipped: changed.newlySkipped.length,
      slower: slower.length,
      added: changed.added.length,
      removed: changed.removed.length,
    };
    const changes = Object.entries(counts).flatMap(([name, count]) =>
      count > 0 ? `${count} ${name.replace(/[A-Z]/, ' $&').toLowerCase()}` : [],
    );
    return {
      summary: `From ${runLabel(earlier)} to ${runLabel(head)} (outcome: ${head.outcome}): ${changes.join(', ') || 'no test changed'}.`,
      base: refOf(earlier),
      run: refOf(head),
      outcome: head.outcome,
      counts,
      pace: Number(pace.toFixed(2)),
      newlyFailing: changed.newlyFailing.map((test) => ({
        id: tests.idOf(test),
        message: errorLine(errors.get(test)),
      })),
      fixed: named(changed.fixed),
      slower: slower.map(({ test, beforeMs, afterMs }) => ({
        id: tests.idOf(test),
        beforeMs: Math.round(beforeMs),
        afterMs: Math.round(afterMs),
      })),
      added: named(changed.added),
      removed: named(changed.removed),
      newlySkipped: named(changed.newlySkipped),
      stillFailing: named(changed.stillFailing),
    };
  },
  render: (result) => [
    ...section('Newly failing', 'bad', result.newlyFailing),
    ...section('Fixed', 'good', result.fixed),
    heading('Slower'),
    table(
      ['Test', 'Before', 'After'],
      result.slower.map(({ id, beforeMs, afterMs }) => [id, duration(beforeMs), duration(afterMs)]),
    ),
    ...section('Added', 'info', result.added),
    ...section('Removed', 'warn', result.removed),
    ...section('Newly skipped', 'warn', result.newlySkipped),
    ...section('Still failing', 'muted', result.stillFailing),
  ],
});
