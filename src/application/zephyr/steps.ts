import * as z from 'zod';
import { WhyredError } from '../../domain/errors.js';
import { plural } from '../../domain/text.js';
import { authoredHtml } from '../../domain/zephyr/rich-text.js';
import { TEST_MANAGEMENT, type Range, type Step, type TestLibrary } from '../../ports/test-management.js';
import { TURNS } from '../../ports/turns.js';
import { WORKSPACE } from '../../ports/workspace.js';
import { defineOperation, type Call } from '../operation.js';
import { existingCase, paged, paging, testCaseKey, type Paged } from './arguments.js';
import { keepCopy, renderRemoved, replace, stepTable } from './removal.js';

const html = z.string().transform(authoredHtml);

export const stepsArgument = z
  .array(
    z.strictObject({
      description: z.string().trim().min(1).transform(authoredHtml).describe('What to do'),
      expectedResult: html.optional().describe('What should happen'),
      data: html.optional().describe('Test data'),
      customFields: z.record(z.string(), z.unknown()).optional().describe('Values by field name'),
    }),
  )
  .max(5000)
  .describe('Steps, in order');

interface Steps extends Paged {
  readonly steps: readonly (Step & { readonly number: number })[];
}

async function readSteps(library: TestLibrary, key: string, range: Range, call: Call): Promise<Steps> {
  const { startAt = 0 } = range;
  const page = await library.steps(key, range);
  const steps = page.values.map((step, i) => ({ number: startAt + i + 1, ...step }));
  if (steps.length === 0) {
    await existingCase(library, key);
    if (await library.script(key)) call.note(`${key} has a script instead: see ${call.nameOf('get_test_script')}.`);
  }
  const counts = paged(page, startAt, 'step');
  return { ...counts, summary: `${key}: ${counts.summary}`, steps };
}

export const getTestSteps = defineOperation({
  tool: 'get_test_steps',
  command: 'zephyr get-test-steps',
  toolset: 'zephyr',
  title: 'Get some steps of a Zephyr test case',
  description: "Get one page of a Zephyr test case's steps.",
  effect: 'fetch',
  input: () => z.strictObject({ testCaseKey, ...paging }),
  positionals: ['testCaseKey'],
  example: 'zephyr get-test-steps QA-T12 --start-at 50',
  needs: { zephyr: TEST_MANAGEMENT },
  list: 'steps',
  run: ({ testCaseKey, ...range }, { zephyr }, call) => readSteps(zephyr.open(call), testCaseKey, range, call),
  render: ({ steps }) => [stepTable(steps)],
});

export const getAllTestSteps = defineOperation({
  tool: 'get_all_test_steps',
  command: 'zephyr get-all-test-steps',
  toolset: 'zephyr',
  title: 'Get all steps of a Zephyr test case',
  description: 'Get every step of a Zephyr test case.',
  effect: 'fetch',
  input: () => z.strictObject({ testCaseKey }),
  positionals: ['testCaseKey'],
  example: 'zephyr get-all-test-steps QA-T12',
  needs: { zephyr: TEST_MANAGEMENT },
  list: 'steps',
  run: ({ testCaseKey }, { zephyr }, call) => readSteps(zephyr.open(call), testCaseKey, {}, call),
  render: ({ steps }) => [stepTable(steps)],
});

export const appendTestSteps = defineOperation({
  tool: 'append_test_steps',
  command: 'zephyr append-test-steps',
  toolset: 'zephyr',
  title: 'Append steps to a Zephyr test case',
  description: 'Add steps to the end of a Zephyr test case. A case holds steps or a script, never both.',
  effect: 'send',
  destructive: true,
  input: () =>
    z.strictObject({
      testCaseKey,
      steps: stepsArgument.min(1).describe('Steps, in order'),
      replace: replace.describe("Delete the case's script, if it has one"),
    }),
  positionals: ['testCaseKey'],
  example: `zephyr append-test-steps QA-T12 --steps '[{"description": "Pay", "expectedResult": "A receipt shows"}]'`,
  needs: { zephyr: TEST_MANAGEMENT, inTurn: TURNS, workspace: WORKSPACE },
  run: ({ testCaseKey: key, steps, replace }, { zephyr, inTurn, workspace }, call) =>
    inTurn(key, call, async () => {
      const library = zephyr.open(call);
      const [, script] = await Promise.all([existingCase(library, key), library.script(key)]);
      if (script && !replace) {
        const remedy = 'Nothing was changed. To delete the script, repeat the call with replace.';
        throw new WhyredError('input', `${key} has a ${script.type} script, which adding steps would delete.`, remedy);
      }
      const removed = script && (await keepCopy(workspace, key, { script }));
      const stepCount = await library.appendSteps(key, steps);
      const summary = `Added ${plural(steps.length, 'step')} to ${key}${removed ? ' in place of its script' : `, which now has ${stepCount}`}.`;
      return { summary, key, added: steps.length, stepCount, removed };
    }),
  render: renderRemoved,
});
