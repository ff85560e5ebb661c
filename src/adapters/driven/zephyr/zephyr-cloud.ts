import { WhyredError } from '../../../domain/errors.js';
import type { Choice, Folder, Project, TestLibrary, TestManagement } from '../../../ports/test-management.js';
import type { Http, HttpClient } from '../http/http.js';
import type { Environment } from '../http/transport.js';
import { connectJira } from '../trackers/jira/connection.js';
import { zephyrApi, type Api, type ApiOptions } from './api.js';
import { zephyrCases } from './cases.js';
import { zephyrCycles } from './cycles.js';
import { zephyrService } from './service.js';

const OWN_TOKEN = /^(ZEPHYR_API|JIRA_API|GITHUB|GITLAB)_TOKEN$/;
/** Anything shorter is a placeholder, and would match ordinary words. */
const SHORTEST_TOKEN = 12;

interface WireChoice extends Pick<Choice, 'id' | 'name'>, Partial<Pick<Choice, 'default' | 'archived'>> {
  readonly project: { readonly id: number };
}

const projectFrom = ({ id, key, jiraProjectId, enabled }: Project): Project => ({ id, key, jiraProjectId, enabled });

function folderOf({ id, name, parentId, folderType }: Folder): Folder {
  return { id, name, parentId: parentId ?? undefined, folderType };
}

function choiceOf({ id, name, project, default: isDefault = false, archived = false }: WireChoice): Choice {
  return { id, name, projectId: project.id, default: isDefault, archived };
}

function zephyrFolders(api: Api): Pick<TestLibrary, 'folders' | 'folder' | 'ensureFolder'> {
  const folders: TestLibrary['folders'] = (query, range) => api.list({ path: '/folders', query }, folderOf, range);
  return {
    folders,
    folder: async (id) => folderOf(await api.get(`/folders/${id}`)),
    async ensureFolder(projectKey, wanted) {
      const find = async (): Promise<Folder | undefined> =>
        (await folders({ projectKey, folderType: wanted.folderType })).values.find(
          ({ name, parentId }) => name === wanted.name && parentId === wanted.parentId,
        );
      const existing = await find();
      if (existing) return { folder: existing, created: false };
      const json = { projectKey, ...wanted, parentId: wanted.parentId ?? null };
      const create = async (): Promise<Folder> => {
        const { id } = (await api.send({ method: 'POST', path: '/folders', json })).json<{ id: number }>();
        return { id, ...wanted };
      };
      return { folder: await api.once(create, find), created: true };
    },
  };
}

export function createZephyrCloud(
  http: Http,
  env: Environment,
  { settleMs }: Pick<ApiOptions, 'settleMs'> = {},
): TestManagement {
  const jira = connectJira(http, env);
  const credentials = Object.fromEntries(
    Object.entries(env).flatMap(([name, value = '']) =>
      OWN_TOKEN.test(name) && value.length >= SHORTEST_TOKEN ? [[name, value]] : [],
    ),
  );
  let client: HttpClient | undefined;

  return {
    open(work) {
      client ??= http.connect(zephyrService(env));
      const api = zephyrApi(client, work, { credentials, settleMs });
      return {
        projects: (range) => api.list({ path: '/projects' }, projectFrom, range),
        project: async (idOrKey) => projectFrom(await api.get(`/projects/${idOrKey}`)),
        statuses: (query, range) => api.list({ path: '/statuses', query }, choiceOf, range),
        priorities: (projectKey, range) => api.list({ path: '/priorities', query: { projectKey } }, choiceOf, range),
        environments: (projectKey) => api.list({ path: '/environments', query: { projectKey } }, choiceOf),
        async components(projectKey) {
          if (jira.lacks.length > 0) {
            const remedy = `Give the component's numeric id, or set ${jira.lacks.join(', ')}.`;
            throw new WhyredError('config', "Only Jira can turn a component's name into its id.", remedy);
          }
          const { signal } = work;
          const path = `/rest/api/3/project/${projectKey}/components`;
          const components = await (
            await jira.signIn(signal)
          ).client.json<{ id: string; name: string }[]>({ path, signal });
          return components.map(({ id, name }) => ({ id: Number(id), name }));
        },
        ...zephyrFolders(api),
        ...zephyrCases(api),
        ...zephyrCycles(api),
      };
    },
  };
}
