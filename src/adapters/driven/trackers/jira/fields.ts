import { causeMarkers, footer, OWN_LABEL, type BugReport } from '../../../../domain/bugs/bug.js';
import { WhyredError } from '../../../../domain/errors.js';
import { someOf } from '../../../../domain/text.js';
import type { Work } from '../../../../ports/work.js';
import type { HttpClient } from '../../http/http.js';
import { toAdf } from './adf.js';

export interface JiraSettings {
  readonly projectKey: string;
  readonly issueType: string;
  /** By field id or name. */
  readonly fields?: Readonly<Record<string, unknown>>;
}

interface Choice {
  readonly id: string;
  readonly name?: string;
  readonly value?: string;
}

interface Field {
  readonly fieldId: string;
  readonly name: string;
  readonly required: boolean;
  readonly hasDefaultValue?: boolean;
  readonly allowedValues?: readonly Choice[];
  readonly schema?: { readonly type: string; readonly system?: string; readonly custom?: string };
}

/** What the project's screen for creating this type of issue takes. */
export interface CreateScreen {
  readonly issueTypeId: string;
  readonly fields: readonly Field[];
}

const LONGEST_LABEL = 255;
const nameOf = ({ id, name, value }: Choice): string => name ?? value ?? id;
const same = (a: string, b: string): boolean => a.toLowerCase() === b.trim().toLowerCase();

/** Every item of a list that pages by `startAt`. Jira's documents give some lists two names. */
export async function listAll<T>(client: HttpClient, path: string, names: string[], work: Work): Promise<T[]> {
  const items: T[] = [];
  for (;;) {
    const query = { startAt: items.length, maxResults: 100 };
    const page = await client.json<Record<string, T[]> & { total?: number }>({ ...work, path, query });
    const more = names.map((name) => page[name]).find((list) => list?.length) ?? [];
    items.push(...more);
    if (more.length === 0 || items.length >= (page.total ?? 0)) return items;
  }
}

export async function readCreateScreen(client: HttpClient, settings: JiraSettings, work: Work): Promise<CreateScreen> {
  const path = `/rest/api/3/issue/createmeta/${settings.projectKey}/issuetypes`;
  const types = await listAll<Choice>(client, path, ['issueTypes', 'createMetaIssueType'], work);
  const type = types.find((type) => same(nameOf(type), settings.issueType) || type.id === settings.issueType);
  if (!type) {
    throw new WhyredError(
      'config',
      `The account cannot create a "${settings.issueType}" in the Jira project ${settings.projectKey}.`,
      types.length > 0
        ? `Set "jira.issueType" to one of: ${someOf(types.map(nameOf), 20)}.`
        : 'Give it the Create Issues permission.',
    );
  }
  return { issueTypeId: type.id, fields: await listAll(client, `${path}/${type.id}`, ['fields', 'results'], work) };
}

export function fieldOf(screen: CreateScreen, idOrName: string): Field | undefined {
  const { fields } = screen;
  return fields.find(({ fieldId }) => fieldId === idOrName) ?? fields.find(({ name }) => same(name, idOrName));
}

/** The new issue's fields, checked against the screen so that a fault is named before anything is written. */
export function issueFields(report: BugReport, screen: CreateScreen, settings: JiraSettings, work: Work): object {
  const where = `a ${settings.issueType} in ${settings.projectKey}`;
  const fields: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(settings.fields ?? {})) {
    const field = fieldOf(screen, name);
    if (!field) {
      const known = someOf(
        screen.fields.map(({ name }) => name),
        30,
      );
      throw new WhyredError('config', `"jira.fields" names "${name}", which ${where} lacks.`, `Its fields: ${known}.`);
    }
    fields[field.fieldId] = valueFor(field, value);
  }

  const markers = causeMarkers(report);
  Object.assign(fields, {
    project: { key: settings.projectKey },
    issuetype: { id: screen.issueTypeId },
    summary: report.title,
    description: toAdf(report.body, footer(report.sightings, markers)),
  });
  if (fieldOf(screen, 'labels')) {
    const given = [...((fields.labels as string[] | undefined) ?? []), ...report.labels];
    const labels = given.map((label) => label.replace(/\s+/g, '-').slice(0, LONGEST_LABEL));
    fields.labels = [...new Set([...labels, OWN_LABEL, ...markers])];
  } else if (report.labels.length > 0) work.note(`The labels were left out: ${where} takes none.`);
  if (report.priority !== undefined) {
    const priority = fieldOf(screen, 'priority');
    if (priority) fields.priority = valueFor(priority, report.priority);
    else work.note(`The priority was left out: ${where} takes none.`);
  }

  // Jira fills in the reporter, though it lists the field as required.
  const missing = screen.fields.filter(
    ({ fieldId, required, hasDefaultValue }) =>
      required && !hasDefaultValue && !(fieldId in fields) && fieldId !== 'reporter',
  );
  if (missing.length > 0) {
    const described = missing.map(({ name, fieldId, allowedValues = [] }) => {
      const choices = allowedValues.length > 0 ? `: ${someOf(allowedValues.map(nameOf))}` : '';
      return `"${name}" (${fieldId}${choices})`;
    });
    throw new WhyredError(
      'config',
      `Jira requires more fields for ${where}: ${described.join(', ')}.`,
      'Give each a value, by name or id, under "jira.fields" in the config.',
    );
  }
  return fields;
}

/** Plain values are put in the shape that the field takes; an object is taken to be in that shape already. */
function valueFor(field: Field, value: unknown): unknown {
  const { name, allowedValues, schema } = field;
  const one = (item: unknown): unknown => {
    if (typeof item !== 'string') return item;
    if (!allowedValues?.length) {
      if (field.fieldId === 'priority') return { name: item };
      const isRichText = schema?.system === 'environment' || schema?.custom?.endsWith(':textarea');
      return isRichText ? toAdf([{ kind: 'markdown', text: item }]) : item;
    }
    const choice = allowedValues.find((choice) => same(nameOf(choice), item) || choice.id === item);
    if (choice) return { id: choice.id };
    const choices = someOf(allowedValues.map(nameOf), 30);
    throw new WhyredError('input', `"${item}" is not a ${name} of this Jira project.`, `Use one of: ${choices}.`);
  };
  return schema?.type === 'array' ? [value].flat().map(one) : one(value);
}
