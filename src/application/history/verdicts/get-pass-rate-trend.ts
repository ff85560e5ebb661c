import * as z from 'zod';
import type { Trend } from '../../../domain/analysis/findings.js';
import { passRateOf } from '../../../domain/analysis/trend.js';
import { runLabel } from '../../../domain/run.js';
import { percent, plural } from '../../../domain/text.js';
import { common } from '../../arguments.js';
import { table, toned } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { HISTORY_READER } from '../history-reader.js';
import { ANALYST } from './analyst.js';
import { briefRef, suiteNamer } from './presenting.js';

export const getPassRateTrend = defineOperation({
  tool: 'get_pass_rate_trend',
  command: 'trend',
  toolset: 'history',
  title: 'Show the pass rate over time',
  description: 'Gives the pass rate overall, per suite and per run, and whether it is improving or declining.',
  effect: 'read',
  input: () => z.strictObject({ suite: common.suite, branch: common.branch, last_n: common.last_n }),
  example: 'trend --window 30',
  needs: { reader: HISTORY_READER, analyst: ANALYST },
  list: 'points',

  async run(input, { reader, analyst }, call) {
    await reader.refresh(call);
    const trends = await analyst.trends(input);
    const suiteOf = suiteNamer(trends);
    const points = trends.flatMap((trend) => trend.points.toReversed());
    const passRate = passRateOf(points.map(({ totals }) => totals));
    const overall = trends.length > 1 ? [`The overall pass rate is ${rate(passRate)}.`] : [];
    return {
      summary: [...overall, ...trends.map(sentenceOf)].join(' '),
      passRate,
      suites: trends.map(({ points, change, ...trend }) => ({
        ...trend,
        runs: points.length,
        change: change && { ...change, since: briefRef(change.since) },
      })),
      points: points
        .sort((a, b) => Date.parse(b.run.startedAt) - Date.parse(a.run.startedAt))
        .map(({ run, outcome, totals, passRate }) => {
          const { tests, failed, flaky } = totals;
          return {
            suite: suiteOf(run.suite),
            build: run.build,
            startedAt: run.startedAt,
            outcome,
            passRate,
            tests,
            failed,
            flaky,
          };
        }),
    };
  },

  render: ({ points }) => [
    table(
      ['Build', 'Started (UTC)', 'Outcome', 'Pass rate', 'Failed', 'Tests'],
      points.map((point) => [
        point.suite ? `${point.suite} ${point.build}` : point.build,
        point.startedAt.slice(0, 16).replace('T', ' '),
        toned(point.outcome === 'passed' ? 'good' : 'bad', point.outcome),
        rate(point.passRate),
        String(point.failed),
        String(point.tests),
      ]),
    ),
  ],
});

function rate(share: number | undefined): string {
  return share === undefined ? 'none' : percent(share, 1);
}

function sentenceOf({ suite, points, passRate, greenRuns, direction, change }: Trend): string {
  const course = change
    ? `it is ${direction}, from ${rate(change.before)} to ${rate(change.after)} since ${runLabel(change.since)}`
    : 'there is no clear trend';
  return `Suite "${suite}" has a pass rate of ${rate(passRate)}, with ${greenRuns} of ${plural(points.length, 'run')} green; ${course}.`;
}
