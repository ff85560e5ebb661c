import * as z from 'zod';
import { TEST_MANAGEMENT } from '../../ports/test-management.js';
import { fields, table } from '../doc.js';
import { defineOperation } from '../operation.js';
import { paged, paging } from './arguments.js';

const NOT_A_PROJECT = 'Give a numeric id, or a key in capitals such as QA';

export const listProjects = defineOperation({
  tool: 'list_projects',
  command: 'zephyr list-projects',
  toolset: 'zephyr',
  title: 'List Zephyr projects',
  description: 'List the Zephyr projects that the API key can see.',
  effect: 'fetch',
  input: () => z.strictObject(paging),
  example: 'zephyr list-projects',
  needs: { zephyr: TEST_MANAGEMENT },
  list: 'projects',
  async run(range, { zephyr }, call) {
    const page = await zephyr.open(call).projects(range);
    return { ...paged(page, range.startAt, 'project'), projects: page.values };
  },
  render: ({ projects }) => [
    table(
      ['Key', 'Id', 'Zephyr'],
      projects.map(({ key, id, enabled }) => [key, String(id), enabled ? 'on' : 'off']),
    ),
  ],
});

export const getProject = defineOperation({
  tool: 'get_project',
  command: 'zephyr get-project',
  toolset: 'zephyr',
  title: 'Get a Zephyr project',
  description: 'Get one Zephyr project.',
  effect: 'fetch',
  input: () =>
    z.strictObject({
      projectId: z
        .union([z.int().min(1), z.string().regex(/^([0-9]+|[A-Z][A-Z_0-9]+)$/, NOT_A_PROJECT)], NOT_A_PROJECT)
        .describe('Project id or key'),
    }),
  positionals: ['projectId'],
  example: 'zephyr get-project QA',
  needs: { zephyr: TEST_MANAGEMENT },
  async run({ projectId }, { zephyr }, call) {
    const project = await zephyr.open(call).project(String(projectId));
    return { summary: `Zephyr is ${project.enabled ? 'on' : 'off'} in project ${project.key}.`, project };
  },
  render: ({ project }) => [fields({ Id: String(project.id), 'Jira project id': String(project.jiraProjectId) })],
});
