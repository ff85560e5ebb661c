import * as z from 'zod';
import { assembleRun } from '../../../domain/assemble-run.js';
import { WhyredError } from '../../../domain/errors.js';
import type { Report } from '../../../domain/report.js';
import { plural } from '../../../domain/text.js';
import { HISTORY_STORE } from '../../../ports/history-store.js';
import { REPORT_READER } from '../../../ports/report-reader.js';
import { MASK, WORKSPACE } from '../../../ports/workspace.js';
import { common } from '../../arguments.js';
import { defineOperation } from '../../operation.js';
import { HISTORY_READER } from '../history-reader.js';
import { summarise, type RunSummary } from './get-run-summary.js';
import { breakdownOf, renderBreakdown, runSentence, toneOfOutcome } from './run-view.js';

export const getTestResults = defineOperation({
  tool: 'get_test_results',
  command: 'summary',
  toolset: 'history',
  title: 'Read a report',
  description: "Read results without running: a report of any common format, or a suite's latest full run.",
  effect: 'read',
  input: () =>
    z.strictObject({
      path: z.string().min(1).optional().describe('Report file, folder, glob or archive, read as one run'),
      suite: common.suite,
    }),
  positionals: ['path'],
  example: 'summary target/surefire-reports',
  needs: { reader: HISTORY_READER, store: HISTORY_STORE, reports: REPORT_READER, workspace: WORKSPACE, mask: MASK },
  list: 'failures',
  async run(
    { path, suite },
    { reader, store, reports, workspace, mask },
    call,
  ): Promise<RunSummary & { formats?: string[] }> {
    if (path === undefined) {
      await reader.refresh(call);
      return summarise(await reader.selectRuns({ suite }), store, call);
    }
    if (suite !== undefined) throw new WhyredError('input', 'Both a path and a suite were given.', 'Give one of them.');

    const files = await reports.find(call.resolvePath(path));
    if (files.length === 0) {
      throw new WhyredError(
        'input',
        `There is no test report at ${path}.`,
        "Check the path. For a suite's latest run, give suite instead.",
      );
    }
    const read: Report[] = [];
    for (const [done, file] of files.entries()) {
      // A glob or a link can lead out of the folder that was checked.
      call.resolvePath(file.path);
      call.progress({ message: `Reading ${workspace.display(file.path)}`, done, total: files.length });
      for (const report of (await reports.read(file, call.signal)).reports) read.push(report);
    }
    const combined = reports.combine(read);
    const { run, results } = assembleRun(
      { key: path, suite: path, startedAt: 0, source: 'path', scope: 'full' },
      combined,
      mask,
    );
    return {
      summary: runSentence(combined.length > 1 ? `The run in ${plural(combined.length, 'report')}` : 'The report', run),
      formats: [...new Set(combined.map(({ format }) => format))],
      durationMs: Math.round(run.durationMs),
      ...breakdownOf(run, results),
    };
  },
  tone: ({ outcome }) => toneOfOutcome(outcome),
  render: (result) => renderBreakdown(result),
});
