import * as z from 'zod';
import { DEMO_PROJECT } from '../../ports/demo-project.js';
import { code, heading, text, type Doc } from '../doc.js';
import { exportDashboard } from '../history/reports/export-dashboard.js';
import { findFlakyTests } from '../history/verdicts/find-flaky-tests.js';
import { getSlowestTests } from '../history/verdicts/get-slowest-tests.js';
import { triage } from '../history/verdicts/triage.js';
import { defineOperation, type Operation, type Result } from '../operation.js';
import { runTests } from '../suites/running/run-tests.js';

const STEPS: readonly { operation: Operation; input: object; shown: string }[] = [
  { operation: runTests, input: { suite: 'unit' }, shown: 'run unit' },
  { operation: triage, input: { suite: 'nightly' }, shown: 'triage --suite nightly' },
  { operation: findFlakyTests, input: {}, shown: 'flaky' },
  { operation: getSlowestTests, input: { limit: 3 }, shown: 'slow --limit 3' },
  { operation: exportDashboard, input: { suite: 'nightly' }, shown: 'dashboard --suite nightly' },
];

function renderStep(result: Result, i: number): Doc {
  const { operation, shown } = STEPS[i]!;
  return [heading(`$ whyred ${shown}`), text(result.summary), ...operation.render(result)];
}

export const demo = defineOperation({
  command: 'demo',
  toolset: 'suites',
  title: 'See whyred at work on a sample project',
  description: 'Make a sample project in a temporary folder, run its small suite, and triage its generated history.',
  effect: 'run',
  input: () => z.strictObject({}),
  example: 'demo',
  needs: { withProject: DEMO_PROJECT },
  run: (_input, { withProject }, call) =>
    withProject(call, async ({ dir, ask }) => {
      const steps: Result[] = [];
      for (const { operation, input } of STEPS) steps.push((await ask(operation.tool!, input)) as Result);
      return {
        summary:
          'A sample shop: a real suite with one bug, and 40 generated nightly builds with a regression, flakes, outages and a slow-down.',
        workspace: dir,
        steps,
      };
    }),
  render: ({ workspace, steps }) => [
    ...steps.flatMap(renderStep),
    heading('Try more on the same project'),
    code(
      ['rerun --suite unit', 'bug "applies a coupon"', 'dashboard --open']
        .map((command) => `whyred ${command} --workspace ${workspace}`)
        .join('\n'),
    ),
  ],
});
