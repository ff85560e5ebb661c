import { WhyredError } from '../../src/domain/errors.js';
import { projectOf } from '../../src/ports/test-management.js';

export const PROJECTS = [
  { id: 1, key: 'QA', jiraProjectId: 10001, enabled: true },
  { id: 2, key: 'OPS', jiraProjectId: 10002, enabled: true },
];

const NAMES = {
  TEST_CASE: ['Draft', 'Approved', 'Deprecated'],
  TEST_CYCLE: ['Not Executed', 'In Progress', 'Done'],
  TEST_EXECUTION: ['Not Executed', 'Pass', 'Fail', 'Blocked'],
  priority: ['Normal', 'High', 'Low'],
  environment: ['Staging'],
};

/** What a new project has. The first of each kind is its default. */
export const CHOICES = PROJECTS.flatMap(({ id, key }) =>
  Object.entries(NAMES).flatMap(([kind, names]) =>
    names.map((name, index) => ({
      kind,
      name,
      index,
      projectId: id,
      projectKey: key,
      default: index === 0,
      archived: false,
    })),
  ),
).map((choice, i) => ({ id: 100 + i, ...choice }));

export function choicesOf(kind, projectKey) {
  return CHOICES.filter((choice) => choice.kind === kind && (!projectKey || choice.projectKey === projectKey));
}

function pageOf(all, { startAt = 0, maxResults = Infinity } = {}) {
  return {
    values: all.slice(startAt, startAt + maxResults),
    total: all.length,
    isLast: startAt + maxResults >= all.length,
  };
}

function found(value) {
  if (!value) throw new WhyredError('upstream', 'Zephyr answered 404.');
  return value;
}

export function fakeTestManagement() {
  const [folders, cycles, executions] = [[], [], []];
  const cases = new Map();
  const given = (fields) => Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  const holds = (query) => (item) => Object.entries(given(query)).every(([name, value]) => item[name] === value);
  const execute = (execution, { statusName, comment }) =>
    Object.assign(execution, {
      comment,
      statusId: choicesOf('TEST_EXECUTION', projectOf(execution.cycleKey)).find(({ name }) => name === statusName).id,
    });

  const library = {
    projects: async (range) => pageOf(PROJECTS, range),
    project: async (wanted) => found(PROJECTS.find(({ id, key }) => [String(id), key].includes(wanted))),
    statuses: async ({ projectKey, statusType }, range) => pageOf(choicesOf(statusType, projectKey), range),
    priorities: async (projectKey, range) => pageOf(choicesOf('priority', projectKey), range),
    environments: async (projectKey) => pageOf(choicesOf('environment', projectKey)),
    components: async () => [{ id: 7, name: 'Checkout' }],

    folders: async (query, range) => pageOf(folders.filter(holds(query)), range),
    folder: async (id) => found(folders[id - 1]),
    async ensureFolder(projectKey, wanted) {
      const folder = folders.find((one) => holds({ projectKey, ...wanted })(one) && one.parentId === wanted.parentId);
      if (!folder) folders.push({ id: folders.length + 1, projectKey, ...wanted });
      return { folder: folder ?? folders.at(-1), created: !folder };
    },

    cases: async (query, range) => pageOf([...cases.values()].filter(holds(query)), range),
    findCase: async (key) => cases.get(key),
    async createCase(projectKey, fields) {
      const id = cases.size + 1;
      const key = `${projectKey}-T${id}`;
      const [priorityId, statusId] = ['priority', 'TEST_CASE'].map((kind) => choicesOf(kind, projectKey)[0].id);
      cases.set(key, { id, key, projectKey, priorityId, statusId, steps: [] });
      await library.updateCase(key, fields);
      return key;
    },
    async updateCase(key, { priority, status, customFields, ...fields }) {
      const stored = found(cases.get(key));
      const merged = { ...stored.customFields, ...customFields };
      Object.assign(stored, given({ ...fields, priorityId: priority?.id, statusId: status?.id, customFields: merged }));
    },
    steps: async (key, range) => pageOf(cases.get(key)?.steps ?? [], range),
    appendSteps: async (key, steps) => Object.assign(found(cases.get(key)), { script: undefined }).steps.push(...steps),
    script: async (key) => cases.get(key)?.script,
    writeScript: async (key, script) => void Object.assign(found(cases.get(key)), { script, steps: [] }),

    findCycle: async (projectKey, marker) => cycles.find(holds({ projectKey, marker })),
    async createCycle(projectKey, fields) {
      cycles.push({ key: `${projectKey}-R${cycles.length + 1}`, projectKey, urls: [], ...fields });
      return cycles.at(-1);
    },
    linkCycle: async (key, url) => void cycles.find(holds({ key })).urls.push(url),
    executions: async (cycleKey) => executions.filter(holds({ cycleKey })),
    async createExecution(cycleKey, testCaseKey, fields) {
      found(cases.get(testCaseKey));
      executions.push(execute({ id: executions.length + 1, cycleKey, testCaseKey, issueIds: [] }, fields));
    },
    updateExecution: async (id, fields) => void execute(executions[id - 1], fields),
    linkExecution: async (id, issueId) => void executions[id - 1].issueIds.push(issueId),
  };
  return { open: () => library };
}
