import { messageOf, WhyredError } from '../../../domain/errors.js';
import type {
  CustomFields,
  ManagedCase,
  Page,
  Range,
  Script,
  Step,
  TestLibrary,
} from '../../../ports/test-management.js';
import type { Api } from './api.js';

const STEPS_PER_CALL = 100;
/** How Zephyr may answer a request for steps when the case has a script, and the reverse. */
const OTHER_KIND = [400, 404];

type Link = { readonly id: number };

interface WireCase {
  readonly id: number;
  readonly key: string;
  readonly name: string;
  readonly objective?: string | null;
  readonly precondition?: string | null;
  readonly estimatedTime?: number | null;
  readonly labels?: readonly string[];
  readonly priority: Link;
  readonly status: Link;
  readonly folder?: Link | null;
  readonly component?: Link | null;
  readonly owner?: { readonly accountId: string } | null;
  readonly customFields?: CustomFields;
  readonly createdOn?: string;
  readonly links?: unknown;
  readonly testScript?: unknown;
}

interface WireStep {
  readonly inline?: {
    readonly description?: string | null;
    readonly testData?: string | null;
    readonly expectedResult?: string | null;
    readonly customFields?: CustomFields;
  } | null;
  readonly testCase?: Step['calls'] | null;
}

function caseOf(wire: WireCase): ManagedCase {
  const { id, key, name, labels, customFields, createdOn } = wire;
  return {
    id,
    key,
    name,
    objective: wire.objective ?? undefined,
    precondition: wire.precondition ?? undefined,
    priorityId: wire.priority.id,
    statusId: wire.status.id,
    folderId: wire.folder?.id,
    componentId: wire.component?.id,
    labels,
    estimatedMs: wire.estimatedTime ?? undefined,
    ownerId: wire.owner?.accountId,
    customFields,
    createdOn,
  };
}

function stepOf({ inline, testCase }: WireStep): Step {
  if (testCase) return { calls: { testCaseKey: testCase.testCaseKey, parameters: testCase.parameters } };
  const { description, expectedResult, testData, customFields } = inline ?? {};
  return {
    description: description || undefined,
    expectedResult: expectedResult || undefined,
    data: testData || undefined,
    customFields: Object.values(customFields ?? {}).some((value) => value && String(value)) ? customFields : undefined,
  };
}

type Cases = Pick<
  TestLibrary,
  'cases' | 'findCase' | 'createCase' | 'updateCase' | 'steps' | 'appendSteps' | 'script' | 'writeScript'
>;

export function zephyrCases(api: Api): Cases {
  const cases: Cases['cases'] = (query, range) => api.list({ path: '/testcases', query }, caseOf, range);

  async function steps(key: string, range?: Range): Promise<Page<Step>> {
    const page = await api.list({ path: `/testcases/${key}/teststeps`, accept: OTHER_KIND }, stepOf, range);
    const isLone = !range?.startAt && page.isLast && page.values.length === 1;
    return isLone && !Object.values(page.values[0]!).some(Boolean) ? { values: [], total: 0, isLast: true } : page;
  }

  return {
    cases,
    steps,

    async findCase(key) {
      const reply = await api.send({ path: `/testcases/${key}`, accept: [404] });
      return reply.status === 404 ? undefined : caseOf(reply.json());
    },

    async createCase(projectKey, { priority, status, estimatedMs, ...fields }) {
      const json = {
        projectKey,
        ...fields,
        priorityName: priority?.name,
        statusName: status?.name,
        estimatedTime: estimatedMs,
      };
      const query = { projectKey, folderId: fields.folderId };
      // Names repeat, so after a lost reply only the cases beyond this count can be the new one.
      const before = (await cases(query, { maxResults: 1 })).total ?? (await cases(query)).values.length;
      return api.once(
        async () => (await api.send({ method: 'POST', path: '/testcases', json })).json<{ key: string }>().key,
        async () => {
          const added = (await cases(query)).values.toSorted((a, b) => a.id - b.id).slice(before);
          return added.findLast(({ name }) => name === fields.name)?.key;
        },
      );
    },

    async updateCase(key, { priority, status, folderId, componentId, estimatedMs, customFields, ...texts }) {
      const path = `/testcases/${key}`;
      // A PUT clears whatever it leaves out, and refuses the three read-only fields.
      const { createdOn, links, testScript, ...stored } = await api.get<WireCase>(path);
      const link = (id?: number): Link | undefined => (id === undefined ? undefined : { id });
      const changes = {
        ...texts,
        priority: link(priority?.id),
        status: link(status?.id),
        folder: link(folderId),
        component: link(componentId),
        estimatedTime: estimatedMs,
        customFields: customFields && { ...stored.customFields, ...customFields },
      };
      const named = Object.entries(changes).filter(([, value]) => value !== undefined);
      await api.send({ method: 'PUT', path, json: { ...stored, ...Object.fromEntries(named) } });
    },

    async appendSteps(key, added) {
      const count = async (): Promise<number> => (await steps(key)).values.length;
      const before = await count();
      for (let sent = 0; sent < added.length; sent += STEPS_PER_CALL) {
        const batch = added.slice(sent, sent + STEPS_PER_CALL);
        const items = batch.map(({ data, ...inline }) => ({ inline: { ...inline, testData: data } }));
        // Appending to a new case would leave its blank step in front.
        const json = { mode: before + sent === 0 ? 'OVERWRITE' : 'APPEND', items };
        try {
          await api.once(
            async () => Boolean(await api.send({ method: 'POST', path: `/testcases/${key}/teststeps`, json })),
            async () => (await count()) >= before + sent + batch.length || undefined,
          );
        } catch (error) {
          if (sent === 0) throw error;
          const message = `Only the first ${sent} of ${added.length} steps are known to be written. ${messageOf(error)}`;
          throw new WhyredError('upstream', message, `Read the steps of ${key}, then append those that are missing.`);
        }
      }
      return before + added.length;
    },

    async script(key) {
      const reply = await api.send({ path: `/testcases/${key}/testscript`, accept: OTHER_KIND });
      const { type = '', text } = reply.status === 200 ? reply.json<{ type?: string; text?: string | null }>() : {};
      return text ? { type: type.toLowerCase() === 'bdd' ? 'bdd' : 'plain', text } : undefined;
    },

    async writeScript(key, json: Script) {
      await api.send({ method: 'POST', path: `/testcases/${key}/testscript`, json, idempotent: true });
    },
  };
}
