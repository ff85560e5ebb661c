import * as z from 'zod';
import { INTAKE } from '../history/intake/intake.js';
import { renderTaken, takenRuns } from '../history/intake/taken-runs.js';
import { defineOperation } from '../operation.js';

export const syncRuns = defineOperation({
  tool: 'sync_runs',
  command: 'sync',
  toolset: 'ci',
  title: 'Fetch runs from CI',
  description: 'Fetch the test reports of new and retried GitLab pipelines or GitHub Actions runs into the history.',
  effect: 'fetch',
  input: () =>
    z.strictObject({
      last_n: z.int().min(1).max(10_000).optional().describe('Builds to look back (default 300)'),
    }),
  example: 'sync --window 500',
  needs: { intake: INTAKE },
  list: 'runs',
  async run({ last_n }, { intake }, call) {
    const { source, taken } = await intake.sync(call, last_n);
    return takenRuns(taken, `from ${source}`);
  },
  render: renderTaken,
});
