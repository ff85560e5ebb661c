import { projectOf, type CaseExecution, type Cycle, type TestLibrary } from '../../../ports/test-management.js';
import type { Api } from './api.js';

interface Links {
  readonly issues?: readonly { readonly issueId: number }[];
  readonly webLinks?: readonly { readonly url: string }[];
}

interface WireCycle {
  readonly id: number;
  readonly key: string;
  readonly name: string;
  readonly description?: string | null;
  readonly links?: Links;
}

interface WireExecution {
  readonly id: number;
  readonly testCase: { readonly id?: number; readonly self?: string };
  readonly testExecutionStatus: { readonly id: number };
  readonly comment?: string | null;
  readonly links?: Links;
}

const urlsOf = (links?: Links): string[] => links?.webLinks?.map(({ url }) => url) ?? [];
const issuesOf = (links?: Links): number[] => links?.issues?.map(({ issueId }) => issueId) ?? [];

function executionOf({ id, testCase, testExecutionStatus, comment, links }: WireExecution): CaseExecution {
  return {
    id,
    testCaseId: testCase.id,
    // Each version of a case has its own id; only the address gives the key that they share.
    testCaseKey: /\/testcases\/([^/]+-T\d+)/.exec(testCase.self ?? '')?.[1],
    statusId: testExecutionStatus.id,
    comment: comment ?? undefined,
    issueIds: issuesOf(links),
  };
}

type Cycles = Pick<
  TestLibrary,
  'findCycle' | 'createCycle' | 'linkCycle' | 'executions' | 'createExecution' | 'updateExecution' | 'linkExecution'
>;

export function zephyrCycles(api: Api): Cycles {
  async function findCycle(projectKey: string, marker: string): Promise<Cycle | undefined> {
    const { values } = await api.list({ path: '/testcycles', query: { projectKey } }, (cycle: WireCycle) => cycle);
    // A cycle cloned in Zephyr carries the marker too, so the oldest counts.
    const [cycle] = values.filter(({ description }) => description?.includes(marker)).sort((a, b) => a.id - b.id);
    return cycle && { key: cycle.key, name: cycle.name, urls: urlsOf(cycle.links) };
  }

  async function executions(testCycle: string, testCase?: string): Promise<readonly CaseExecution[]> {
    const query = { projectKey: projectOf(testCycle), testCycle, testCase };
    return (await api.list({ path: '/testexecutions', query }, executionOf)).values;
  }

  async function postOnce(path: string, json: object, arrived: () => Promise<boolean>): Promise<void> {
    await api.once(
      async () => Boolean(await api.send({ method: 'POST', path, json })),
      async () => (await arrived()) || undefined,
    );
  }

  return {
    findCycle,
    executions: (cycleKey) => executions(cycleKey),

    createCycle(projectKey, { marker, description, ...fields }) {
      const json = { projectKey, ...fields, description: `${description}<br>${marker}` };
      return api.once(
        async (): Promise<Cycle> => {
          const { key } = (await api.send({ method: 'POST', path: '/testcycles', json })).json<{ key: string }>();
          return { key, name: fields.name, urls: [] };
        },
        () => findCycle(projectKey, marker),
      );
    },

    linkCycle(cycleKey, url, description) {
      const path = `/testcycles/${cycleKey}/links`;
      return postOnce(`${path}/weblinks`, { url, description }, async () => urlsOf(await api.get(path)).includes(url));
    },

    createExecution(testCycleKey, testCaseKey, fields) {
      const json = { projectKey: projectOf(testCycleKey), testCycleKey, testCaseKey, ...fields };
      return postOnce('/testexecutions', json, async () => (await executions(testCycleKey, testCaseKey)).length > 0);
    },

    async updateExecution(id, json) {
      await api.send({ method: 'PUT', path: `/testexecutions/${id}`, json });
    },

    linkExecution(id, issueId) {
      const path = `/testexecutions/${id}/links`;
      return postOnce(`${path}/issues`, { issueId }, async () => issuesOf(await api.get(path)).includes(issueId));
    },
  };
}
