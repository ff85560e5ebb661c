import { Marked } from 'marked';
import { linkedPage, startStandIn } from './stand-in.js';

const TOKEN = 'forge-credential-value';

/** Throws for Markdown that would notify someone, run a quick action, or carry HTML or an image. */
export function checkInert(markdown: string) {
  if (/^\//m.test(markdown)) throw new Error(`A quick action in: ${markdown}`);
  const marked = new Marked();
  marked.walkTokens(marked.lexer(markdown), (token) => {
    const mentions = token.type === 'text' && !token.tokens && /@\w/.test(token.text);
    if (mentions || token.type === 'html' || token.type === 'image')
      throw new Error(`Live ${token.type} in: ${markdown}`);
  });
}

function tracker({ longestTitle, longestBody }) {
  const issues = [];
  const state = { lagging: false, canReopen: true };
  const checked = (body) => {
    if (body.length > longestBody) throw new Error('The body is too long');
    checkInert(body);
    return body;
  };
  const closeBug = (index, { at = Date.now(), declined = false } = {}) =>
    Object.assign(issues[index], { closedAt: new Date(at).toISOString(), declined });
  return {
    issues,
    state,
    closeBug,
    deleteBug: (index) => (issues[index].deleted = true),
    bugs: () => issues.map(({ title, body, closedAt, comments }) => ({ title, text: body, open: !closedAt, comments })),
    newestFirst: () => issues.filter(({ deleted }) => !deleted).toReversed(),
    add(title, body = '', labels = []) {
      if (title.length > longestTitle) throw new Error('The title is too long');
      issues.push({
        number: issues.length + 1,
        title,
        body: checked(body),
        labels,
        comments: [],
        indexed: !state.lagging,
      });
      return issues.at(-1);
    },
    move(issue, open) {
      if (open && !state.canReopen) return { status: 403, json: { message: 'Forbidden' } };
      if (open) issue.closedAt = undefined;
      else closeBug(issue.number - 1, { declined: true });
    },
    commentRoutes(path) {
      return {
        [`GET ${path}`]: this.on((issue, request) =>
          linkedPage(
            request,
            issue.comments.map((body) => ({ body })),
          ),
        ),
        [`POST ${path}`]: this.on((issue, { body }) => ({
          status: 201,
          json: { id: issue.comments.push(checked(body.body)) },
        })),
      };
    },
    on: (handle) => (request) => {
      const issue = issues[Number(request.params.number) - 1];
      return issue && !issue.deleted ? handle(issue, request) : { status: 404, json: { message: 'Not Found' } };
    },
  };
}

/** GitHub Issues of acme/shop. */
export async function startGitHubIssues() {
  const own = tracker({ longestTitle: 256, longestBody: 65_536 });
  const path = '/repos/acme/shop/issues';
  const shown = ({ number, title, body, closedAt, declined, pull_request }) => ({
    ...{ number, title, body, pull_request, html_url: `https://github.example/acme/shop/issues/${number}` },
    state: closedAt ? 'closed' : 'open',
    state_reason: closedAt ? (declined ? 'not_planned' : 'completed') : null,
    closed_at: closedAt ?? null,
  });
  const server = await startStandIn({
    contract: 'github',
    guard: ({ headers }) =>
      headers.authorization !== `Bearer ${TOKEN}` && { status: 401, json: { message: 'Bad credentials' } },
    routes: {
      [`GET ${path}`]: (request) =>
        linkedPage(
          request,
          own
            .newestFirst()
            .filter(({ closedAt }) => request.query.state === 'all' || !closedAt)
            .map(shown),
        ),
      [`POST ${path}`]: ({ body }) => ({ status: 201, json: shown(own.add(body.title, body.body, body.labels)) }),
      [`GET ${path}/{number}`]: own.on((issue) => ({ json: shown(issue) })),
      [`PATCH ${path}/{number}`]: own.on(
        (issue, { body }) => own.move(issue, body.state === 'open') ?? { json: shown(issue) },
      ),
      ...own.commentRoutes(`${path}/{number}/comments`),
      'GET /search/issues': (request) => {
        const { q } = request.query;
        if (!q.includes('is:issue') || q.split(' OR ').length > 6) throw new Error(`Bad search: ${q}`);
        const terms = q.match(/whyred-\w+/g);
        const found = own
          .newestFirst()
          .filter(({ indexed, body }) => indexed && terms.some((term) => body.includes(term)));
        return linkedPage(request, found.map(shown), (items) => ({ items }));
      },
    },
  });
  return Object.assign(server, own, { env: { GITHUB_API_URL: server.url, GITHUB_TOKEN: TOKEN } });
}

/** GitLab Issues of acme/shop. */
export async function startGitLabIssues() {
  const own = tracker({ longestTitle: 255, longestBody: 1_000_000 });
  const path = '/api/v4/projects/acme%2Fshop/issues';
  const shown = ({ number, title, body, closedAt, declined }) => ({
    ...{ iid: number, title, description: body, web_url: `https://gitlab.example/acme/shop/-/issues/${number}` },
    state: closedAt ? 'closed' : 'opened',
    closed_at: closedAt ?? null,
    _links: { closed_as_duplicate_of: closedAt && declined ? 'https://gitlab.example/elsewhere' : null },
  });
  const server = await startStandIn({
    contract: 'gitlab',
    guard: ({ headers }) =>
      headers['private-token'] !== TOKEN && { status: 401, json: { message: '401 Unauthorized' } },
    routes: {
      [`GET ${path}`]: (request) => {
        const wanted = request.query.labels;
        return linkedPage(
          request,
          own
            .newestFirst()
            .filter(({ labels }) => !wanted || labels.includes(wanted))
            .map(shown),
        );
      },
      [`POST ${path}`]: ({ body }) => ({
        status: 201,
        json: shown(own.add(body.title, body.description, body.labels.split(','))),
      }),
      [`GET ${path}/{number}`]: own.on((issue) => ({ json: shown(issue) })),
      [`PUT ${path}/{number}`]: own.on(
        (issue, { body }) => own.move(issue, body.state_event === 'reopen') ?? { json: shown(issue) },
      ),
      ...own.commentRoutes(`${path}/{number}/notes`),
    },
  });
  return Object.assign(server, own, { env: { GITLAB_URL: server.url, GITLAB_TOKEN: TOKEN } });
}
