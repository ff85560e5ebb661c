import * as z from 'zod';
import { messageOf } from '../../../domain/errors.js';
import { plural } from '../../../domain/text.js';
import { DASHBOARD } from '../../../ports/dashboard.js';
import { WORKSPACE } from '../../../ports/workspace.js';
import { common } from '../../arguments.js';
import { fields } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { conclusionOf, STANDING_TONES } from './conclusion.js';
import { REPORTER } from './reporter.js';

export const exportDashboard = defineOperation({
  tool: 'export_dashboard',
  command: 'dashboard',
  toolset: 'history',
  title: 'Export the dashboard',
  description: 'Writes one self-contained HTML page of verdicts, trends and every test’s history to the output folder.',
  effect: 'save',
  input: () =>
    z.strictObject({
      last_n: common.last_n,
      filename: z.string().trim().min(1).optional().describe('File name (default dashboard.html)'),
      suite: common.suite,
      branch: common.branch,
      open: z.boolean().optional().describe('Show it in the browser'),
    }),
  cliOnly: ['open'],
  example: 'dashboard --window 50 --open',
  needs: { reporter: REPORTER, dashboard: DASHBOARD, workspace: WORKSPACE },
  async run({ filename = 'dashboard', open, ...selection }, { reporter, dashboard, workspace }, call) {
    const { report, grids } = await reporter.report(selection, call);
    const html = await dashboard.render(report, grids());
    const path = await workspace.writeOutput(/\.html?$/i.test(filename) ? filename : `${filename}.html`, html);
    if (open) await dashboard.show(path).catch((error) => call.note(`No browser opened: ${messageOf(error)}`));
    const runs = report.suites.reduce((sum, suite) => sum + suite.runs.length, 0);
    return { ...conclusionOf(report), path, runs, bytes: Buffer.byteLength(html) };
  },
  render: ({ path, runs, bytes }) => [
    fields({ Dashboard: path, Holds: `${plural(runs, 'run')} in ${Math.ceil(bytes / 1000)} KB` }),
  ],
  tone: ({ standing }) => STANDING_TONES[standing],
});
