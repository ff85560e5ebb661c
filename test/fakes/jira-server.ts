import { existsSync, readFileSync } from 'node:fs';
import Ajv from 'ajv-draft-04';
import { sharedPath } from '../support/needs.js';
import { startStandIn } from './stand-in.js';

const EMAIL = 'qa@example.com';
const TOKEN = 'jira-credential-value';
const CLOUD_ID = 'cloud-1';
const STATUSES = {
  11: { name: 'To Do', statusCategory: { key: 'new' } },
  21: { name: 'In Progress', statusCategory: { key: 'indeterminate' } },
  31: { name: 'Done', statusCategory: { key: 'done' } },
};

let matchesSchema;

/** Throws for a document that Jira would refuse. */
export function checkAdf(document) {
  const file = sharedPath('apis/adf.schema.json');
  matchesSchema ??= existsSync(file)
    ? new Ajv({ strict: false }).compile(JSON.parse(readFileSync(file, 'utf8')))
    : () => true;
  const json = JSON.stringify(document);
  if (document?.type !== 'doc' || !matchesSchema(document) || json.includes('"text":""')) {
    throw new Error(`Invalid ADF: ${json.slice(0, 2000)}`);
  }
  if (json.length > 32_767) throw new Error('The document is too long');
}

function field(fieldId, name, more = {}) {
  return { fieldId, key: fieldId, name, required: false, operations: ['set'], schema: { type: 'string' }, ...more };
}

/** Knows only the clauses that whyred sends. */
function jqlFilter(jql: string) {
  const [, labels, phrases] =
    /^project = "QA"(?: AND (?:labels in \((.+)\)|\((description ~ .+)\)))? ORDER BY created DESC$/.exec(jql) ??
    fail(`Unknown JQL: ${jql}`);
  const wanted = (labels ?? phrases)?.match(/whyred-\w+/g);
  return ({ fields }) =>
    !wanted || wanted.some((marker) => (labels ? fields.labels : JSON.stringify(fields.description))?.includes(marker));
}

function fail(message: string) {
  throw new Error(message);
}

/** Jira Cloud with one project, QA. `state` changes how it behaves. */
export async function startJira() {
  const issues = [];
  const links = [];
  const priorities = ['High', 'Medium', 'Low'].map((name, index) => ({ id: String(index + 1), name }));
  const state = {
    /** New issues stay out of search. */
    lagging: false,
    scopedToken: false,
    canReopen: true,
    uploadLimit: 1_000_000,
    screen: [
      field('summary', 'Summary', { required: true }),
      field('reporter', 'Reporter', { required: true }),
      field('project', 'Project', { required: true }),
      field('issuetype', 'Issue Type', { required: true }),
      field('description', 'Description'),
      field('labels', 'Labels', { schema: { type: 'array', items: 'string' } }),
      field('priority', 'Priority', { schema: { type: 'priority' }, allowedValues: priorities }),
    ],
  };
  const withIssue = (handle) => (request) => {
    const issue = issues.find(({ key, deleted }) => key === request.params.key && !deleted);
    return issue ? handle(issue, request) : { status: 404, json: { errorMessages: ['Issue does not exist'] } };
  };
  /** Three at a time, so that paging is always at work. */
  const page = ({ query }, name, items) => {
    const startAt = Number(query.startAt ?? 0);
    return { json: { startAt, maxResults: 3, total: items.length, [name]: items.slice(startAt, startAt + 3) } };
  };
  const setStatus = (issue, id, { at = Date.now(), resolution = 'Done' } = {}) =>
    Object.assign(issue.fields, {
      status: STATUSES[id],
      resolution: id === '31' ? { name: resolution } : null,
      resolutiondate: id === '31' ? new Date(at).toISOString().replace('Z', '+0000') : null,
    });

  const server = await startStandIn({
    contract: 'jira',
    prefix: new RegExp(`^/ex/jira/${CLOUD_ID}`),
    guard({ path, url, headers }) {
      const rightPlace = url.pathname.startsWith('/ex/') === state.scopedToken;
      if (path.startsWith('/_') || (rightPlace && headers.authorization === `Basic ${btoa(`${EMAIL}:${TOKEN}`)}`))
        return;
      // A bad token is served as an anonymous visitor, who finds nothing.
      return { headers: { 'x-seraph-loginreason': 'AUTHENTICATED_FAILED' }, json: { issues: [] } };
    },
    routes: {
      'GET /_edge/tenant_info': () => ({ json: { cloudId: CLOUD_ID } }),
      'GET /rest/api/3/myself': () => ({ json: { accountId: 'a1' } }),
      'GET /rest/api/3/project/QA/components': () => ({ json: [{ id: '10010', name: 'Checkout' }] }),
      'GET /rest/api/3/attachment/meta': () => ({ json: { enabled: true, uploadLimit: state.uploadLimit } }),
      'GET /rest/api/3/issue/createmeta/QA/issuetypes': (request) =>
        page(
          request,
          'issueTypes',
          ['Task', 'Story', 'Epic', 'Bug'].map((name, index) => ({ id: `${index}`, name })),
        ),
      'GET /rest/api/3/issue/createmeta/QA/issuetypes/{id}': (request) => page(request, 'fields', state.screen),
      'POST /rest/api/3/issue': ({ body: { fields } }) => {
        for (const id of Object.keys(fields)) {
          if (!state.screen.some(({ fieldId }) => fieldId === id)) fail(`${id} is not on the screen`);
        }
        for (const { fieldId, required } of state.screen) {
          if (required && fieldId !== 'reporter' && !fields[fieldId]) fail(`${fieldId} is required`);
        }
        if (!/^.{1,255}$/.test(fields.summary)) fail('The summary must be one line of at most 255 characters');
        if (fields.labels?.some((label) => !/^\S{1,255}$/.test(label))) fail('Bad label');
        checkAdf(fields.description);
        const [id, key] = [String(10_001 + issues.length), `QA-${issues.length + 1}`];
        issues.push({
          id,
          key,
          fields: { ...fields, status: STATUSES[11], attachment: [] },
          comments: [],
          indexed: !state.lagging,
        });
        return { status: 201, json: { id, key } };
      },
      'POST /rest/api/3/search/jql': ({ body: { jql, maxResults, fields } }) => {
        const found = issues.filter(({ indexed, deleted }) => indexed && !deleted).filter(jqlFilter(jql));
        const shown = found.toReversed().slice(0, maxResults);
        return { json: { isLast: true, issues: shown.map((issue) => (fields ? issue : { id: issue.id })) } };
      },
      'GET /rest/api/3/issue/{key}': withIssue(({ id, key, fields }) => ({ json: { id, key, fields } })),
      'GET /rest/api/3/issue/{key}/comment': withIssue((issue, request) => page(request, 'comments', issue.comments)),
      'POST /rest/api/3/issue/{key}/comment': withIssue((issue, { body }) => {
        checkAdf(body.body);
        return { status: 201, json: { id: String(issue.comments.push(body)) } };
      }),
      'POST /rest/api/3/issue/{key}/attachments': withIssue((issue, { headers, form }) => {
        const file = form.get('file');
        if (headers['x-atlassian-token'] !== 'no-check' || file.size > state.uploadLimit) fail('Bad upload');
        issue.fields.attachment.push({ filename: file.name, mimeType: file.type });
        return { json: [] };
      }),
      'GET /rest/api/3/issue/{key}/transitions': withIssue(({ fields }) => {
        const all = Object.entries(STATUSES).map(([id, to]) => ({ id, name: to.name, to }));
        return { json: { transitions: fields.resolution && !state.canReopen ? [] : all } };
      }),
      'POST /rest/api/3/issue/{key}/transitions': withIssue((issue, { body }) => {
        setStatus(issue, body.transition.id);
        return { status: 204 };
      }),
      'POST /rest/api/3/issueLink': ({ body }) => {
        links.push([body.inwardIssue.key, body.outwardIssue.key]);
        return { status: 201 };
      },
    },
  });

  return Object.assign(server, {
    env: { JIRA_BASE_URL: server.url, JIRA_EMAIL: EMAIL, JIRA_API_TOKEN: TOKEN },
    state,
    issues,
    links,
    addField: (...definition) => state.screen.push(field(...definition)),
    bugs: () =>
      issues.map(({ fields, comments }) => ({
        title: fields.summary,
        text: JSON.stringify(fields.description),
        open: !fields.resolution,
        comments: comments.map(({ body }) => JSON.stringify(body)),
      })),
    closeBug: (index, { at, declined } = {}) =>
      setStatus(issues[index], '31', { at, resolution: declined ? "Won't Do" : 'Done' }),
    deleteBug: (index) => (issues[index].deleted = true),
  });
}
