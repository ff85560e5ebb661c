import * as z from 'zod';
import { common } from '../../arguments.js';
import { code } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { conclusionOf, STANDING_TONES } from './conclusion.js';
import { REPORTER } from './reporter.js';

/** In bytes. A Jira description holds 32,767 characters, the least of the places that the report is pasted into. */
const WHOLE = 30_000;
/** An MCP reply carries the text twice. */
const BRIEF = 3_000;

export const qualityReport = defineOperation({
  tool: 'generate_quality_report',
  command: 'report',
  toolset: 'history',
  title: 'Health report',
  description: 'A Markdown health report to paste: regressions, flakes to quarantine, outages and trends.',
  effect: 'fetch',
  input: () =>
    z.strictObject({
      last_n: common.last_n,
      suite: common.suite,
      branch: common.branch,
      full: z.boolean().optional().describe('The whole report, up to 30 KB (a terminal always gets it)'),
    }),
  example: 'report --window 30 >> "$GITHUB_STEP_SUMMARY"',
  needs: { reporter: REPORTER },
  async run({ full, ...selection }, { reporter }, call) {
    const { markdownReport } = await import('./markdown-report.js');
    const { report } = await reporter.report(selection, call);
    const whole = markdownReport(report, WHOLE);
    const complete = full === true || call.origin === 'cli' || Buffer.byteLength(whole) <= BRIEF;
    if (!complete) call.note('This is the short edition. Call again with full: true for the whole report.');
    return { ...conclusionOf(report), complete, markdown: complete ? whole : markdownReport(report, BRIEF) };
  },
  render: ({ markdown }) => [code(markdown)],
  tone: ({ standing }) => STANDING_TONES[standing],
  document: ({ markdown }) => markdown,
  extraRoom: ({ full }) => (full ? 4 * WHOLE : 0),
});
