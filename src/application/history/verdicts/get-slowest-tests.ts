import * as z from 'zod';
import type { SlowDown } from '../../../domain/analysis/findings.js';
import { runLabel } from '../../../domain/run.js';
import { duration, percent, plural } from '../../../domain/text.js';
import { common } from '../../arguments.js';
import { heading, table } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { HISTORY_READER } from '../history-reader.js';
import { ANALYST } from './analyst.js';
import { briefRef, suiteNamer } from './presenting.js';

export const getSlowestTests = defineOperation({
  tool: 'get_slowest_tests',
  command: 'slow',
  toolset: 'history',
  title: 'List slow and slowing tests',
  description:
    "Lists the slowest tests, and those that have slowed down and since which build, allowing for each run's pace.",
  effect: 'read',
  input: () => z.strictObject({ suite: common.suite, branch: common.branch, last_n: common.last_n }),
  example: 'slow --limit 10',
  needs: { reader: HISTORY_READER, analyst: ANALYST },
  list: 'slowest',

  async run(input, { reader, analyst }, call) {
    await reader.refresh(call);
    const { slowest, degrading, slowerSuites } = await analyst.timings(input);
    const suiteOf = suiteNamer(slowest);
    const [first] = slowest;
    const sentences = [
      first
        ? `The slowest test takes ${duration(first.durationMs)}: ${first.id}.`
        : 'The latest run records no durations.',
      degrading.length > 0
        ? `${plural(degrading.length, 'test has', 'tests have')} slowed down.`
        : 'No single test is seen to have slowed down.',
      ...slowerSuites.map(wholeSuite),
    ];
    return {
      summary: sentences.join(' '),
      degradingCount: degrading.length,
      degrading: degrading.map((test) => ({ ...test, suite: suiteOf(test.suite), since: briefRef(test.since) })),
      slowest: slowest.map(({ id, suite, durationMs, share }) => ({ id, suite: suiteOf(suite), durationMs, share })),
    };
  },

  render: ({ degrading, slowest }) => [
    degrading.length > 0 && heading('Slowed down'),
    table(
      ['Test', 'Before', 'Now', 'Factor', 'Since'],
      degrading.map((test) => [
        nameOf(test),
        duration(test.beforeMs),
        duration(test.afterMs),
        `${test.factor.toFixed(1)}×`,
        runLabel(test.since),
      ]),
    ),
    slowest.length > 0 && heading('Slowest'),
    table(
      ['Test', 'Usual time', 'Share of suite'],
      slowest.map((test) => [nameOf(test), duration(test.durationMs), percent(test.share, 1)]),
    ),
  ],
});

function nameOf({ suite, id }: { suite?: string; id: string }): string {
  return suite ? `${suite}: ${id}` : id;
}

function wholeSuite({ suite, factor, since }: SlowDown): string {
  return `All of ${suite} has taken ${factor.toFixed(1)} times as long since ${runLabel(since)}.`;
}
