import * as z from 'zod';
import { authoredHtml } from '../../domain/zephyr/rich-text.js';
import { projectOf, type CaseFields, type ManagedCase, type TestLibrary } from '../../ports/test-management.js';
import { fields, type Block } from '../doc.js';
import { chosen, name, numericId } from './arguments.js';

const MINUTE_MS = 60_000;

export const caseArguments = {
  name: name.optional().describe('Test case name'),
  objective: z.string().optional().describe('What the test shows; text or HTML'),
  description: z.string().optional().describe('Joined to the objective, as Zephyr has no such field'),
  precondition: z.string().optional().describe('What must hold first'),
  priorityName: name.optional().describe('See list_priorities'),
  statusName: name.optional().describe('See list_statuses'),
  folderId: numericId.optional().describe('Folder id'),
  component: z
    .union([z.int().min(1), name])
    .optional()
    .describe('Jira component: its id, or its name if Jira is set up'),
  labels: z.array(name).max(50).optional().describe('The whole list of labels'),
  estimatedTime: z.number().min(0).max(1e6).optional().describe('Minutes'),
  customFields: z.record(z.string(), z.unknown()).optional().describe('Values by custom field name'),
};

type CaseArguments = z.output<z.ZodObject<typeof caseArguments>>;

function joinedObjective({ objective, description }: CaseArguments, stored?: string): string | undefined {
  const own = objective === undefined ? undefined : authoredHtml(objective);
  if (!description) return own;
  const parts = (own ?? stored ?? '').split('<br><br>').filter(Boolean);
  const added = authoredHtml(description);
  // Repeating an update must not repeat its description.
  return `<br><br>${parts.join('<br><br>')}`.endsWith(`<br><br>${added}`) ? own : [...parts, added].join('<br><br>');
}

/** Turns names into ids and minutes into milliseconds. An unknown name is refused before anything is written. */
export async function fieldsFrom(
  library: TestLibrary,
  projectKey: string,
  given: CaseArguments,
  stored?: ManagedCase,
): Promise<CaseFields> {
  const { name, precondition, priorityName, statusName, folderId, component, labels, estimatedTime, customFields } =
    given;
  const isName = typeof component === 'string' && !/^\d+$/.test(component);
  const [priorities, statuses, components] = await Promise.all([
    priorityName === undefined ? undefined : library.priorities(projectKey),
    statusName === undefined ? undefined : library.statuses({ projectKey, statusType: 'TEST_CASE' }),
    isName ? library.components(projectKey) : undefined,
  ]);
  const componentId = components ? chosen(components, String(component), 'component').id : component;
  return {
    name,
    objective: joinedObjective(given, stored?.objective),
    precondition: precondition && authoredHtml(precondition),
    priority: priorities && chosen(priorities.values, priorityName!, 'priority'),
    status: statuses && chosen(statuses.values, statusName!, 'test case status'),
    folderId,
    componentId: componentId === undefined ? undefined : Number(componentId),
    labels: labels && [...new Set(labels)],
    estimatedMs: estimatedTime && Math.round(estimatedTime * MINUTE_MS),
    customFields,
  };
}

export interface CaseView extends Omit<ManagedCase, 'priorityId' | 'statusId' | 'estimatedMs'> {
  readonly priorityName: string;
  readonly statusName: string;
  /** Minutes. */
  readonly estimatedTime?: number;
}

/** Cases in the terms of the arguments, so that what is read can be written back. */
export async function viewsOf(library: TestLibrary, cases: readonly ManagedCase[]): Promise<CaseView[]> {
  if (cases.length === 0) return [];
  const projects = new Set(cases.map(({ key }) => projectOf(key)));
  const projectKey = projects.size === 1 ? [...projects][0] : undefined;
  const pages = await Promise.all([
    library.priorities(projectKey),
    library.statuses({ projectKey, statusType: 'TEST_CASE' }),
  ]);
  const [priorities, statuses] = pages.map(({ values }) => new Map(values.map(({ id, name }) => [id, name])));
  return cases.map(({ priorityId, statusId, estimatedMs, ...rest }) => ({
    ...rest,
    priorityName: priorities!.get(priorityId) ?? `id ${priorityId}`,
    statusName: statuses!.get(statusId) ?? `id ${statusId}`,
    estimatedTime: estimatedMs && estimatedMs / MINUTE_MS,
  }));
}

export function caseBlock(view: CaseView): Block {
  const custom = Object.entries(view.customFields ?? {}).filter(([, value]) => value !== null);
  return fields({
    Status: view.statusName,
    Priority: view.priorityName,
    Objective: view.objective,
    Precondition: view.precondition,
    Folder: view.folderId?.toString(),
    Component: view.componentId?.toString(),
    Labels: view.labels?.join(', ') || undefined,
    Estimate: view.estimatedTime === undefined ? undefined : `${view.estimatedTime} min`,
    Owner: view.ownerId,
    Created: view.createdOn,
    'Custom fields': custom.map(([field, value]) => `${field}: ${JSON.stringify(value)}`).join('; ') || undefined,
  });
}
