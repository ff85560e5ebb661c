import * as z from 'zod';
import { plural } from '../../domain/text.js';
import { STATUS_TYPES, TEST_MANAGEMENT, type Choice } from '../../ports/test-management.js';
import { heading, table, type Block } from '../doc.js';
import { defineOperation } from '../operation.js';
import { paged, paging, projectKey } from './arguments.js';

const inProject = { projectKey: projectKey.optional() };

function choiceTable(choices: readonly Choice[]): Block {
  const several = choices.some(({ projectId }) => projectId !== choices[0]!.projectId);
  const rows = choices.map(({ id, name, projectId, default: isDefault, archived }) => [
    name,
    String(id),
    several ? String(projectId) : '',
    archived ? 'archived' : isDefault ? 'default' : '',
  ]);
  return table(['Name', 'Id', 'Project id', 'Note'], rows);
}

export const listStatuses = defineOperation({
  tool: 'list_statuses',
  command: 'zephyr list-statuses',
  toolset: 'zephyr',
  title: 'List Zephyr statuses',
  description: 'List the statuses of Zephyr test cases, plans, cycles or executions.',
  effect: 'fetch',
  input: () =>
    z.strictObject({
      ...inProject,
      statusType: z.enum(STATUS_TYPES).default('TEST_CASE').describe('Whose statuses'),
      ...paging,
    }),
  positionals: ['projectKey'],
  example: 'zephyr list-statuses QA --status-type TEST_EXECUTION',
  needs: { zephyr: TEST_MANAGEMENT },
  list: 'statuses',
  async run({ projectKey, statusType, ...range }, { zephyr }, call) {
    const page = await zephyr.open(call).statuses({ projectKey, statusType }, range);
    const kind = statusType.toLowerCase().replace('_', ' ');
    return { ...paged(page, range.startAt, `${kind} status`, `${kind} statuses`), statuses: page.values };
  },
  render: ({ statuses }) => [choiceTable(statuses)],
});

export const listPriorities = defineOperation({
  tool: 'list_priorities',
  command: 'zephyr list-priorities',
  toolset: 'zephyr',
  title: 'List Zephyr priorities',
  description: 'List the priorities of Zephyr test cases.',
  effect: 'fetch',
  input: () => z.strictObject({ ...inProject, ...paging }),
  positionals: ['projectKey'],
  example: 'zephyr list-priorities QA',
  needs: { zephyr: TEST_MANAGEMENT },
  list: 'priorities',
  async run({ projectKey, ...range }, { zephyr }, call) {
    const page = await zephyr.open(call).priorities(projectKey, range);
    return { ...paged(page, range.startAt, 'priority', 'priorities'), priorities: page.values };
  },
  render: ({ priorities }) => [choiceTable(priorities)],
});

export const getReferenceData = defineOperation({
  tool: 'get_reference_data',
  command: 'zephyr get-reference-data',
  toolset: 'zephyr',
  title: 'Get Zephyr reference data',
  description: "Get a Zephyr project's test case statuses, priorities and environments in one call.",
  effect: 'fetch',
  input: () => z.strictObject(inProject),
  positionals: ['projectKey'],
  example: 'zephyr get-reference-data QA',
  needs: { zephyr: TEST_MANAGEMENT },
  async run({ projectKey }, { zephyr }, call) {
    const library = zephyr.open(call);
    const [{ values: statuses }, { values: priorities }, { values: environments }] = await Promise.all([
      library.statuses({ projectKey, statusType: 'TEST_CASE' }),
      library.priorities(projectKey),
      library.environments(projectKey),
    ]);
    const summary = `${plural(statuses.length, 'test case status', 'test case statuses')}, ${plural(priorities.length, 'priority', 'priorities')} and ${plural(environments.length, 'environment')}.`;
    return { summary, statuses, priorities, environments };
  },
  render: ({ statuses, priorities, environments }) => [
    heading('Statuses'),
    choiceTable(statuses),
    heading('Priorities'),
    choiceTable(priorities),
    heading('Environments'),
    choiceTable(environments),
  ],
});
