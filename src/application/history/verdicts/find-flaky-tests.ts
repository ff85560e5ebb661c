import * as z from 'zod';
import { duration, percent, plural } from '../../../domain/text.js';
import { common } from '../../arguments.js';
import { heading, list, stripOf, table } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { HISTORY_READER } from '../history-reader.js';
import { ANALYST } from './analyst.js';
import { briefRef, suiteNamer } from './presenting.js';

export const findFlakyTests = defineOperation({
  tool: 'find_flaky_tests',
  command: 'flaky',
  toolset: 'history',
  title: 'Rank flaky tests',
  description:
    'Ranks flaky tests by estimated failure rate, with a 90% interval, flips, time lost and a suggested fix. Outages and real breaks do not count.',
  effect: 'read',
  input: () => z.strictObject({ suite: common.suite, branch: common.branch, last_n: common.last_n }),
  example: 'flaky --window 30',
  needs: { reader: HISTORY_READER, analyst: ANALYST },
  list: 'tests',

  async run(input, { reader, analyst }, call) {
    await reader.refresh(call, { foresee: analyst.foresee });
    const flakes = await analyst.flaky(input);
    const suiteOf = suiteNamer(flakes);
    const timeLostMs = flakes.reduce((sum, flake) => sum + flake.timeLostMs, 0);
    const proven = flakes.filter((flake) => flake.proven).length;
    return {
      summary:
        flakes.length === 0
          ? 'No test is known to be flaky: none passed and failed on the same code, or failed and recovered twice.'
          : `${plural(flakes.length, 'flaky test')}${proven > 0 ? `, ${proven} proven by a pass on the same code` : ''}. Their failures took ${duration(timeLostMs)}.`,
      count: flakes.length,
      timeLostMs,
      tests: flakes.map(({ fingerprints: _, suite, lastFailure, recent, ...flake }) => ({
        ...flake,
        suite: suiteOf(suite),
        lastFailure: briefRef(lastFailure),
        recent: stripOf(recent),
      })),
    };
  },

  render: ({ tests }) => [
    table(
      ['Test', 'Fail rate', '90% interval', 'Flips', 'Time lost', 'Pattern', 'Recent'],
      tests.map((test) => [
        test.suite ? `${test.suite}: ${test.id}` : test.id,
        percent(test.score),
        test.interval.map((bound) => percent(bound)).join('–'),
        String(test.flips),
        duration(test.timeLostMs),
        test.pattern,
        { strip: test.recent },
      ]),
    ),
    tests.length > 0 && heading('Fixes to try'),
    list([...new Set(tests.map(({ pattern, suggestion }) => `${pattern}: ${suggestion}`))]),
  ],

  tone: ({ count }) => (count > 0 ? 'warn' : 'good'),
});
