import { startStandIn } from './stand-in.js';
import { choicesOf, PROJECTS } from './test-management.js';

const TOKEN = 'zephyr-key-0123456789';
const BLANK_STEP = {
  inline: { description: null, testData: null, expectedResult: null, customFields: {} },
  testCase: null,
};
const CLEARED = {
  objective: null,
  precondition: null,
  estimatedTime: null,
  labels: [],
  component: null,
  folder: null,
  owner: null,
};

class Refusal {
  constructor(status, message) {
    this.reply = { status, json: { errorCode: status, message } };
  }
}

function need(value, status, message) {
  if (!value) throw new Refusal(status, message);
  return value;
}

const find = (list, field, value, status = 404) =>
  need(
    list.find((item) => String(item[field]) === String(value)),
    status,
    `Nothing has the ${field} ${value}`,
  );
const projectLink = (key) => ({ id: find(PROJECTS, 'key', key).id });
const link = (id) => (id ? { id } : null);

function named(kind, projectKey, name) {
  const choices = choicesOf(kind, projectKey);
  return { id: (name === undefined ? choices[0] : find(choices, 'name', name, 400)).id };
}

/** Zephyr Scale Cloud with two projects. Like the real one, it may give smaller pages than were asked for. */
export async function startZephyr({ largestPage = 40 } = {}) {
  const state = { folders: [], cases: [], cycles: [], executions: [], steps: {}, scripts: {} };
  const customFields = { Reviewed: null, Area: null };
  let lastId = 1000;

  function page({ query, url }, all) {
    const startAt = Number(query.startAt ?? 0);
    need(Number(query.maxResults ?? 10) <= 1000, 400, 'maxResults is at most 1000');
    const maxResults = Math.min(Number(query.maxResults ?? 10), largestPage);
    const kept = all.filter(({ project }) => !query.projectKey || project.id === projectLink(query.projectKey).id);
    const isLast = startAt + maxResults >= kept.length;
    const next = new URL(url);
    next.searchParams.set('startAt', String(startAt + maxResults));
    const values = kept.slice(startAt, startAt + maxResults);
    return { json: { startAt, maxResults, total: kept.length, isLast, next: isLast ? null : next.href, values } };
  }

  function add(list, projectKey, letter, fields) {
    const project = projectLink(projectKey);
    const key = letter && `${projectKey}-${letter}${list.filter((item) => item.project.id === project.id).length + 1}`;
    list.push({ id: ++lastId, key, project, ...fields });
    return { status: 201, json: { id: lastId, key } };
  }

  function folderLink(id, folderType) {
    if (id) need(find(state.folders, 'id', id, 400).folderType === folderType, 400, `It is not a ${folderType} folder`);
    return link(id);
  }

  function addLink(links, field, body) {
    need(!links.some((other) => other[field] === body[field]), 400, 'The link exists already');
    links.push(body);
    return { status: 201 };
  }

  const choices = (request, kind) =>
    page(
      request,
      choicesOf(kind).map(({ kind, projectId, projectKey, ...rest }) => ({ ...rest, project: { id: projectId } })),
    );
  const caseAt = ({ params }) => find(state.cases, 'key', params.key);
  const cycleAt = ({ params }) => find(state.cycles, 'key', params.key);
  const executionAt = ({ params }) => find(state.executions, 'id', params.id);
  const results = (projectKey, { statusName, environmentName, ...rest }) => ({
    ...rest,
    testExecutionStatus: named('TEST_EXECUTION', projectKey, statusName),
    environment: environmentName ? named('environment', projectKey, environmentName) : null,
  });

  const handlers = {
    'GET /projects': (request) => page(request, PROJECTS),
    'GET /projects/{id}': ({ params }) => ({ json: find(PROJECTS, /^\d/.test(params.id) ? 'id' : 'key', params.id) }),
    'GET /statuses': (request) => choices(request, request.query.statusType),
    'GET /priorities': (request) => choices(request, 'priority'),
    'GET /environments': (request) => choices(request, 'environment'),

    'GET /folders': (request) =>
      page(
        request,
        state.folders.filter(({ folderType }) => [undefined, folderType].includes(request.query.folderType)),
      ),
    'GET /folders/{id}': ({ params }) => ({ json: find(state.folders, 'id', params.id) }),
    'POST /folders': ({ body: { projectKey, parentId, name, folderType } }) =>
      add(state.folders, projectKey, undefined, {
        name,
        folderType,
        index: 0,
        parentId: folderLink(parentId, folderType)?.id ?? null,
      }),

    'GET /testcases': (request) =>
      page(
        request,
        state.cases.filter(({ folder }) => [undefined, String(folder?.id)].includes(request.query.folderId)),
      ),
    'GET /testcases/{key}': (request) => ({ json: caseAt(request) }),
    'POST /testcases': ({ body: { projectKey, priorityName, statusName, folderId, componentId, ...fields } }) => {
      need(
        Object.keys(fields).every((name) => name in CLEARED || ['name', 'customFields'].includes(name)),
        400,
        'Unknown field',
      );
      const reply = add(state.cases, projectKey, 'T', {
        ...CLEARED,
        ...fields,
        customFields: { ...customFields, ...fields.customFields },
        priority: named('priority', projectKey, priorityName),
        status: named('TEST_CASE', projectKey, statusName),
        folder: folderLink(folderId, 'TEST_CASE'),
        component: link(componentId),
        owner: { accountId: 'owner-1' },
        createdOn: new Date().toISOString(),
        links: { issues: [], webLinks: [] },
        testScript: { self: `${server.url}/v2/testscript` },
      });
      state.steps[reply.json.key] = [BLANK_STEP];
      return reply;
    },
    'PUT /testcases/{key}': (request) => {
      const { body } = request;
      need(!['createdOn', 'links', 'testScript'].some((name) => name in body), 400, 'A read-only field was sent');
      need(
        Object.keys(customFields).every((name) => name in (body.customFields ?? {})),
        400,
        'A custom field is missing',
      );
      Object.assign(caseAt(request), CLEARED, body);
      return {};
    },

    'GET /testcases/{key}/teststeps': (request) =>
      page(request, need(state.steps[caseAt(request).key], 400, 'It has a script')),
    'POST /testcases/{key}/teststeps': (request) => {
      const [{ key }, { mode, items }] = [caseAt(request), request.body];
      need(items.length <= 100 && items.every(({ inline }) => inline), 400, 'At most 100 inline steps');
      state.steps[key] = [...((mode === 'APPEND' && state.steps[key]) || []), ...items];
      delete state.scripts[key];
      return { status: 201, json: { id: ++lastId } };
    },
    'GET /testcases/{key}/testscript': (request) => ({
      json: need(state.scripts[caseAt(request).key], 404, 'It has steps'),
    }),
    'POST /testcases/{key}/testscript': (request) => {
      const [{ key }, { body }] = [caseAt(request), request];
      need(body.type !== 'bdd' || !/^\s*(Feature|Scenario)/m.test(body.text), 400, 'Invalid Gherkin script');
      state.scripts[key] = body;
      delete state.steps[key];
      return { status: 201, json: { id: ++lastId } };
    },

    'GET /testcycles': (request) => page(request, state.cycles),
    'POST /testcycles': ({ body: { projectKey, statusName, folderId, ...fields } }) =>
      add(state.cycles, projectKey, 'R', {
        ...fields,
        status: named('TEST_CYCLE', projectKey, statusName),
        folder: folderLink(folderId, 'TEST_CYCLE'),
        links: { webLinks: [] },
      }),
    'GET /testcycles/{key}/links': (request) => ({ json: cycleAt(request).links }),
    'POST /testcycles/{key}/links/weblinks': (request) => addLink(cycleAt(request).links.webLinks, 'url', request.body),

    'GET /testexecutions': (request) => {
      const cycle = find(state.cycles, 'key', request.query.testCycle);
      const ofCase = ({ testCase }) => !request.query.testCase || testCase.self.includes(`/${request.query.testCase}/`);
      return page(
        request,
        state.executions.filter((one) => one.testCycle.id === cycle.id && ofCase(one)),
      );
    },
    'POST /testexecutions': ({ body: { projectKey, testCaseKey, testCycleKey, ...fields } }) => {
      add(state.executions, projectKey, 'E', {
        ...results(projectKey, fields),
        testCase: {
          id: find(state.cases, 'key', testCaseKey).id,
          self: `${server.url}/v2/testcases/${testCaseKey}/versions/1`,
        },
        testCycle: { id: find(state.cycles, 'key', testCycleKey).id },
        links: { issues: [] },
      });
      return { status: 201 };
    },
    'PUT /testexecutions/{id}': (request) => {
      const execution = executionAt(request);
      Object.assign(execution, results(execution.key.split('-')[0], request.body));
      return {};
    },
    'GET /testexecutions/{id}/links': (request) => ({ json: executionAt(request).links }),
    'POST /testexecutions/{id}/links/issues': (request) =>
      addLink(executionAt(request).links.issues, 'issueId', request.body),
  };

  const refusing = (handle) => (request) => {
    try {
      return handle(request);
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  };
  const server = await startStandIn({
    contract: 'zephyr',
    prefix: /^\/v2/,
    guard: ({ headers }) =>
      headers.authorization !== `Bearer ${TOKEN}` && { status: 401, json: { error: 'Unknown token' } },
    routes: Object.fromEntries(Object.entries(handlers).map(([route, handle]) => [route, refusing(handle)])),
  });
  return Object.assign(server, { state, env: { ZEPHYR_API_TOKEN: TOKEN, ZEPHYR_BASE_URL: `${server.url}/v2` } });
}
