import * as z from 'zod';
import { refOf, type RunRef, type TestRun } from '../../../domain/run.js';
import { duration } from '../../../domain/text.js';
import { HISTORY_STORE, type HistoryStore } from '../../../ports/history-store.js';
import { common } from '../../arguments.js';
import { fields } from '../../doc.js';
import { defineOperation, type Call, type Result } from '../../operation.js';
import { HISTORY_READER } from '../history-reader.js';
import { breakdownOf, renderBreakdown, runSentence, runSubject, toneOfOutcome, type RunBreakdown } from './run-view.js';

export interface RunSummary extends Result, RunBreakdown, Pick<TestRun, 'durationMs' | 'coverage'> {
  readonly run?: RunRef;
}

/** Summarises the first run. The other suites' runs get a note each, so that a green one hides no red one. */
export async function summarise(
  [run, ...others]: readonly TestRun[],
  store: HistoryStore,
  call: Call,
): Promise<RunSummary> {
  for (const other of others) call.note(runSentence(runSubject(other), other));
  return {
    summary: runSentence(runSubject(run!), run!),
    run: refOf(run!),
    durationMs: Math.round(run!.durationMs),
    coverage: run!.coverage,
    ...breakdownOf(run!, await store.results(run!.id)),
  };
}

export const getRunSummary = defineOperation({
  tool: 'get_run_summary',
  command: 'show',
  toolset: 'history',
  title: 'Show a run',
  description:
    "A recorded run's outcome, counts, failures, skips and per-suite breakdown. Default: the latest full run.",
  effect: 'read',
  input: () => z.strictObject({ run: common.run, suite: common.suite, branch: common.branch }),
  positionals: ['run'],
  example: 'show previous --suite web',
  needs: { reader: HISTORY_READER, store: HISTORY_STORE },
  list: 'failures',
  async run(selection, { reader, store }, call) {
    await reader.refresh(call);
    return summarise(await reader.selectRuns(selection), store, call);
  },
  tone: ({ outcome }) => toneOfOutcome(outcome),
  render: (result) => [
    fields({
      Run: result.run?.id,
      Started: result.run?.startedAt,
      Time: duration(result.durationMs),
      Environment: result.run?.environment,
      Link: result.run?.url,
      Coverage: result.coverage?.lines && `${result.coverage.lines.covered} of ${result.coverage.lines.total} lines`,
    }),
    ...renderBreakdown(result),
  ],
});
