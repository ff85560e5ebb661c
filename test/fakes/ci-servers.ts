import { gzipSync } from 'node:zlib';
import { zipOf } from '../support/zip.js';
import { linkedPage, startStandIn } from './stand-in.js';

export const CI_TOKEN = 'ci-token-0123456789';
const NOT_FOUND = { status: 404, json: { message: '404 Not Found' } };

/**
 * Both stand-ins serve `builds`, oldest first, and see later changes to that array.
 *
 * A build is `{ id, jobs }`, with perhaps `running`, `branch`, `status`, `workflow` (GitHub) or `children` (GitLab). A job
 * is `{ name }`, with perhaps `failed`, `log`, `expired`, and its `report` or a whole `archive`. A later job of the same
 * name is a retry.
 */
export const commitOf = ({ id }) => id.toString(16).padStart(8, 'c').repeat(5);

const time = (build, minutes = 0) => new Date(Date.UTC(2026, 0, 1, build.id % 10_000, minutes)).toISOString();
const numbered = (build) => build.jobs.map((job, i) => ({ ...job, id: build.id * 100 + i }));
const latestOf = (jobs) => [...new Map(jobs.map((job) => [job.name, job])).values()];
const isRed = (build) => latestOf(build.jobs).some(({ failed, allowed }) => failed && !allowed);
const archiveOf = (job) => job.archive ?? zipOf({ 'out/junit.xml': job.report });

/** Downloads are served from another origin, which must see no credential. */
async function withStorage(start, latencyMs) {
  const files = [];
  const storage = await startStandIn({
    latencyMs,
    routes: { 'GET /blob/{n}': ({ params }) => ({ body: files[params.n] }) },
  });
  const server = await start((body) => ({
    status: 302,
    headers: { location: `${storage.url}/blob/${files.push(body) - 1}` },
  }));
  const closeApi = server.close;
  return Object.assign(server, {
    storage,
    async close() {
      await Promise.all([closeApi(), storage.close()]);
      const leak = storage.requests.find(({ headers }) => JSON.stringify(headers).includes(CI_TOKEN));
      if (leak) throw new Error(`The token was sent to ${leak.url}`);
    },
  });
}

/** A job's `upload` is "junit" (reports:junit, the default) or "paths". An `old` server is from before 19.2. */
export function startGitLabCi(builds, { old = false, latencyMs = 0 } = {}) {
  const children = () => builds.flatMap((build) => build.children ?? []);
  const find = ({ params }) => [...builds, ...children()].find(({ id }) => id === Number(params.id));
  const findJob = ({ params }) =>
    [...builds, ...children()].flatMap(numbered).find(({ id }) => id === Number(params.id));
  const uploadOf = (job) => (job.archive ? 'paths' : job.report && (job.upload ?? 'junit'));
  const pipeline = (build) => ({
    id: build.id,
    project_id: 7,
    sha: commitOf(build),
    ref: build.branch ?? 'main',
    status: build.status ?? (build.running ? 'running' : isRed(build) ? 'failed' : 'success'),
    source: builds.includes(build) ? 'push' : 'parent_pipeline',
    created_at: time(build),
    updated_at: time(build, build.retriedAt ?? build.jobs.length),
    web_url: `https://gitlab.example/shop/web/-/pipelines/${build.id}`,
  });
  const triggers = (request) =>
    linkedPage(
      request,
      (find(request).children ?? []).map((child) => ({
        id: child.id,
        name: child.name,
        status: 'success',
        downstream_pipeline: pipeline(child),
      })),
    );

  const routes = (redirect) => ({
    'GET /pipelines'(request) {
      const listed = (request.query.source === 'parent_pipeline' ? children() : builds).map(pipeline);
      const key = request.query.order_by === 'updated_at' ? (each) => Date.parse(each.updated_at) : (each) => each.id;
      return linkedPage(
        request,
        listed.filter(({ ref }) => ref === (request.query.ref ?? ref)).sort((a, b) => key(b) - key(a)),
      );
    },
    'GET /pipelines/{id}': (request) => ({ json: pipeline(find(request)) }),
    'GET /pipelines/{id}/trigger_jobs': (request) => (old ? NOT_FOUND : triggers(request)),
    'GET /pipelines/{id}/bridges': triggers,
    'GET /pipelines/{id}/jobs'(request) {
      const jobs = numbered(find(request));
      const shown = (request.query.include_retried === 'true' ? jobs : latestOf(jobs)).map((job) => ({
        id: job.id,
        name: job.name,
        status: job.status ?? (job.failed ? 'failed' : 'success'),
        allow_failure: job.allowed ?? false,
        web_url: `https://gitlab.example/shop/web/-/jobs/${job.id}`,
        artifacts: [
          { file_type: 'trace', size: 1 },
          ...(uploadOf(job) && !job.expired
            ? [{ file_type: uploadOf(job) === 'junit' ? 'junit' : 'archive', size: 999 }]
            : []),
        ],
        artifacts_expire_at: job.expired ? '2026-01-31T00:00:00Z' : null,
      }));
      return linkedPage(request, shown.reverse());
    },
    'GET /pipelines/{id}/test_report'(request) {
      const suites = new Map();
      for (const job of latestOf(find(request).jobs).filter((each) => uploadOf(each) === 'junit' && !each.expired)) {
        const name = job.name.replace(/ \d+\/\d+$/, '');
        const cases = [...job.report.matchAll(/classname="(.*?)" name="(.*?)".*?>(?:<failure message="(.*?)")?/g)].map(
          ([, classname, name, failure]) => ({
            classname,
            name,
            status: failure ? 'failed' : 'success',
            execution_time: 0.5,
            system_output: failure ?? null,
          }),
        );
        suites.set(name, { name, suite_error: null, test_cases: [...(suites.get(name)?.test_cases ?? []), ...cases] });
      }
      return { json: { test_suites: [...suites.values()] } };
    },
    'GET /jobs/{id}/trace': (request) => ({ body: findJob(request).log ?? '' }),
    'GET /jobs/{id}/artifacts'(request) {
      const job = findJob(request);
      const wanted = request.query.file_type === 'junit' && !old ? 'junit' : 'paths';
      if (job.expired || uploadOf(job) !== wanted) return NOT_FOUND;
      // One gzip member for each XML file.
      return redirect(
        wanted === 'junit' ? Buffer.concat([job.report].flat().map((xml) => gzipSync(xml))) : archiveOf(job),
      );
    },
  });

  const start = async (redirect) => {
    const server = await startStandIn({
      contract: 'gitlab',
      latencyMs,
      guard: ({ headers }) =>
        headers['private-token'] !== CI_TOKEN && { status: 401, json: { message: '401 Unauthorized' } },
      routes: under('/api/v4/projects/(?:shop%2Fweb|7)', routes(redirect)),
    });
    return Object.assign(server, { env: { GITLAB_URL: server.url, GITLAB_TOKEN: CI_TOKEN } });
  };
  return withStorage(start, latencyMs);
}

/** Serves Enterprise Server's paths. A job's artifact is named `artifact`, by default after the job. */
export function startGitHubCi(builds, { latencyMs = 0 } = {}) {
  const find = ({ params }) => builds.find(({ id }) => id === Number(params.id));
  const findJob = ({ params }) => builds.flatMap(numbered).find(({ id }) => id === Number(params.id));
  const workflows = () => [...new Set(builds.map(({ workflow = 'ci' }) => workflow))];
  const run = ({ workflow = 'ci', ...build }) => ({
    id: build.id,
    name: workflow.toUpperCase(),
    path: `.github/workflows/${workflow}.yml`,
    workflow_id: workflows().indexOf(workflow) + 1,
    head_branch: build.branch ?? 'main',
    head_sha: commitOf(build),
    run_attempt: build.jobs.length - latestOf(build.jobs).length + 1,
    status: build.running ? 'in_progress' : 'completed',
    conclusion: build.running ? null : (build.status ?? (isRed(build) ? 'failure' : 'success')),
    html_url: `https://github.example/shop/web/actions/runs/${build.id}`,
    created_at: time(build),
    repository: { full_name: 'shop/web' },
    head_repository: { full_name: build.fork ?? 'shop/web' },
  });
  const page = (request, field, items) =>
    linkedPage(request, items, (shown) => ({ total_count: items.length, [field]: shown }));
  const runs = (request) =>
    page(
      request,
      'workflow_runs',
      builds
        .map(run)
        .filter(
          ({ head_branch, path }) =>
            head_branch === (request.query.branch ?? head_branch) && path.endsWith(request.params.file ?? ''),
        )
        .reverse(),
    );

  const routes = (redirect) => ({
    'GET /runs': runs,
    'GET /workflows/{file}/runs': runs,
    'GET /runs/{id}/artifacts'(request) {
      const artifacts = numbered(find(request))
        .filter(({ report, archive }) => report ?? archive)
        .map(({ id, name, artifact = `results-${name}`, size = 999, expired = false }) => ({
          id,
          name: artifact,
          size_in_bytes: size,
          expired,
        }));
      return page(request, 'artifacts', artifacts.reverse());
    },
    'GET /runs/{id}/jobs'(request) {
      const jobs = numbered(find(request));
      const shown = request.query.filter === 'all' ? jobs : latestOf(jobs);
      return page(
        request,
        'jobs',
        shown.map(({ id, name, failed, status }) => ({
          id,
          name,
          conclusion: status ?? (failed ? 'failure' : 'success'),
        })),
      );
    },
    'GET /jobs/{id}/logs': (request) => redirect(findJob(request).log ?? ''),
    'GET /artifacts/{id}/zip': (request) =>
      findJob(request).expired
        ? { status: 410, json: { message: 'Artifact has expired' } }
        : redirect(archiveOf(findJob(request))),
  });

  const start = async (redirect) => {
    const server = await startStandIn({
      contract: 'github',
      prefix: /^\/api\/v3/,
      latencyMs,
      guard: ({ headers }) =>
        headers.authorization !== `Bearer ${CI_TOKEN}` && { status: 401, json: { message: 'Bad credentials' } },
      routes: under('/repos/shop/web/actions', routes(redirect)),
    });
    return Object.assign(server, { env: { GITHUB_API_URL: `${server.url}/api/v3`, GITHUB_TOKEN: CI_TOKEN } });
  };
  return withStorage(start, latencyMs);
}

function under(prefix, routes) {
  return Object.fromEntries(
    Object.entries(routes).map(([route, handle]) => [route.replace(' ', ` ${prefix}`), handle]),
  );
}
