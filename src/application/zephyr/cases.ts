import * as z from 'zod';
import { messageOf, WhyredError } from '../../domain/errors.js';
import { plural } from '../../domain/text.js';
import { projectOf, TEST_MANAGEMENT } from '../../ports/test-management.js';
import { TURNS } from '../../ports/turns.js';
import { table } from '../doc.js';
import { defineOperation } from '../operation.js';
import { existingCase, name, numericId, paged, paging, projectKey, testCaseKey } from './arguments.js';
import { caseArguments, caseBlock, fieldsFrom, viewsOf } from './case-fields.js';
import { stepsArgument } from './steps.js';

export const listTestCases = defineOperation({
  tool: 'list_test_cases',
  command: 'zephyr list-test-cases',
  toolset: 'zephyr',
  title: 'List Zephyr test cases',
  description: 'List the test cases of a Zephyr project or folder.',
  effect: 'fetch',
  input: () =>
    z.strictObject({
      projectKey: projectKey.optional(),
      folderId: numericId.optional().describe('Only the cases in this folder'),
      ...paging,
    }),
  positionals: ['projectKey'],
  example: 'zephyr list-test-cases QA --folder-id 123',
  needs: { zephyr: TEST_MANAGEMENT },
  list: 'testCases',
  async run({ projectKey, folderId, ...range }, { zephyr }, call) {
    const library = zephyr.open(call);
    const page = await library.cases({ projectKey, folderId }, range);
    const views = await viewsOf(library, page.values);
    const testCases = views.map(({ key, name, statusName, priorityName, folderId, labels }) => ({
      key,
      name,
      statusName,
      priorityName,
      folderId,
      labels,
    }));
    return { ...paged(page, range.startAt, 'test case'), testCases };
  },
  render: ({ testCases }) => [
    table(
      ['Key', 'Name', 'Status', 'Priority', 'Folder', 'Labels'],
      testCases.map((one) => [
        one.key,
        one.name,
        one.statusName,
        one.priorityName,
        String(one.folderId ?? ''),
        one.labels?.join(', ') ?? '',
      ]),
    ),
  ],
});

export const getTestCase = defineOperation({
  tool: 'get_test_case',
  command: 'zephyr get-test-case',
  toolset: 'zephyr',
  title: 'Get a Zephyr test case',
  description: "Get a Zephyr test case's fields. Its steps and script have their own tools.",
  effect: 'fetch',
  input: () => z.strictObject({ testCaseKey }),
  positionals: ['testCaseKey'],
  example: 'zephyr get-test-case QA-T12',
  needs: { zephyr: TEST_MANAGEMENT },
  async run({ testCaseKey }, { zephyr }, call) {
    const library = zephyr.open(call);
    const testCase = (await viewsOf(library, [await existingCase(library, testCaseKey)]))[0]!;
    return { summary: `${testCase.key}: ${testCase.name}`, testCase };
  },
  render: ({ testCase }) => [caseBlock(testCase)],
});

export const createTestCase = defineOperation({
  tool: 'create_test_case',
  command: 'zephyr create-test-case',
  toolset: 'zephyr',
  title: 'Create a Zephyr test case',
  description: 'Create a Zephyr test case, with its steps if given. Cases cannot be deleted through the API.',
  effect: 'send',
  input: () =>
    z.strictObject({
      projectKey,
      ...caseArguments,
      name: name.describe('Test case name'),
      steps: stepsArgument.optional(),
    }),
  positionals: ['projectKey', 'name'],
  example: 'zephyr create-test-case QA "Pay by card" --priority-name High --steps description="Open the cart"',
  needs: { zephyr: TEST_MANAGEMENT, inTurn: TURNS },
  async run({ projectKey, steps = [], ...given }, { zephyr, inTurn }, call) {
    const library = zephyr.open(call);
    const fields = { ...(await fieldsFrom(library, projectKey, given)), name: given.name };
    const key = await inTurn(`"${given.name}" in ${projectKey}`, call, () => library.createCase(projectKey, fields));
    if (steps.length === 0) return { summary: `Created ${key}: ${given.name}`, key, stepCount: 0 };
    const stepCount = await library.appendSteps(key, steps).catch((error: unknown) => {
      const remedy = `Do not create it again: add the missing steps with ${call.nameOf('append_test_steps')}.`;
      throw new WhyredError('upstream', `${key} was created, but without all its steps. ${messageOf(error)}`, remedy);
    });
    return { summary: `Created ${key} with ${plural(stepCount, 'step')}: ${given.name}`, key, stepCount };
  },
  render: () => [],
});

export const updateTestCase = defineOperation({
  tool: 'update_test_case',
  command: 'zephyr update-test-case',
  toolset: 'zephyr',
  title: 'Update a Zephyr test case',
  description: 'Change the given fields of a Zephyr test case, and keep all others.',
  effect: 'send',
  destructive: true,
  input: () => z.strictObject({ testCaseKey, ...caseArguments }),
  positionals: ['testCaseKey'],
  example: 'zephyr update-test-case QA-T12 --status-name Approved',
  needs: { zephyr: TEST_MANAGEMENT, inTurn: TURNS },
  async run({ testCaseKey: key, ...given }, { zephyr, inTurn }, call) {
    const changed = Object.keys(given);
    if (changed.length === 0) {
      throw new WhyredError(
        'input',
        'No field to change was given.',
        `Give any of ${Object.keys(caseArguments).join(', ')}.`,
      );
    }
    const library = zephyr.open(call);
    await inTurn(key, call, async () => {
      const stored = await existingCase(library, key);
      await library.updateCase(key, await fieldsFrom(library, projectOf(key), given, stored));
    });
    const testCase = (await viewsOf(library, [await existingCase(library, key)]))[0]!;
    return { summary: `Updated ${changed.join(', ')} of ${key}: ${testCase.name}`, testCase };
  },
  render: ({ testCase }) => [caseBlock(testCase)],
});
