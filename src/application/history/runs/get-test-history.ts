import * as z from 'zod';
import { STATUS_OF_CODE } from '../../../domain/history.js';
import { refOf, runLabel } from '../../../domain/run.js';
import { totalsOf } from '../../../domain/test-case.js';
import { duration, plural, shortCommit } from '../../../domain/text.js';
import { HISTORY_STORE } from '../../../ports/history-store.js';
import { common } from '../../arguments.js';
import { stripOf, table, text, toned } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { HISTORY_READER } from '../history-reader.js';
import { findTest } from './find-test.js';
import { errorLine } from './run-view.js';

const STRIP_LENGTH = 100;
const TONES = { passed: 'good', failed: 'bad', flaky: 'warn', skipped: 'muted' } as const;

export const getTestHistory = defineOperation({
  tool: 'get_test_history',
  command: 'history',
  toolset: 'history',
  title: "Show one test's history",
  description: "One test's status, duration and error in each run, newest first.",
  effect: 'read',
  input: () =>
    z.strictObject({
      testName: common.testName,
      suite: common.suite,
      branch: common.branch,
      last_n: common.last_n,
    }),
  positionals: ['testName'],
  example: 'history "applies a coupon" --window 30',
  needs: { reader: HISTORY_READER, store: HISTORY_STORE },
  list: 'runs',
  async run({ testName, ...selection }, deps, call) {
    await deps.reader.refresh(call);
    const found = await findTest(deps, selection, testName, { lastFailure: false });
    const history = await deps.reader.window(found.run.suite, selection);
    const test = history.tests.numberOf(found.result.id)!;
    const runs = history.runs.flatMap(({ run, tests, statuses, durations, failures }) => {
      const at = tests.indexOf(test);
      if (at < 0 || (selection.branch !== undefined && run.branch !== selection.branch)) return [];
      const { id, build, commit, branch, environment, startedAt } = refOf(run);
      const error = failures.find((failure) => failure.test === test)?.error;
      const scope = run.scope === 'full' ? undefined : run.scope;
      const status = STATUS_OF_CODE[statuses[at]!]!;
      return [
        {
          id,
          build,
          commit,
          branch,
          environment,
          startedAt,
          scope,
          status,
          durationMs: Math.round(durations[at]!),
          message: error && errorLine(error),
        },
      ];
    });
    const { tests: _, ...totals } = totalsOf(runs);
    const last = runs.at(-1)!;
    const retried = totals.flaky > 0 ? `, and needed a retry in ${totals.flaky}` : '';
    return {
      summary: `${found.result.id} failed in ${totals.failed} of ${plural(runs.length, 'run')}${retried}. Last result: ${last.status} in ${runLabel(last)}.`,
      id: found.result.id,
      suite: found.run.suite,
      totals: { runs: runs.length, ...totals },
      strip: stripOf(runs.slice(-STRIP_LENGTH).map(({ status }) => status)),
      runs: runs.toReversed(),
    };
  },
  render: ({ strip, runs }) => [
    text({ strip }),
    table(
      ['Build', 'Commit', 'Branch', 'Environment', 'Status', 'Time', 'Error'],
      runs.map((run) => [
        run.build,
        toned('muted', shortCommit(run.commit ?? '')),
        run.branch ?? '',
        run.environment ?? '',
        [toned(TONES[run.status], run.status), run.scope ? ` (${run.scope})` : ''],
        duration(run.durationMs),
        run.message ?? '',
      ]),
    ),
  ],
});
