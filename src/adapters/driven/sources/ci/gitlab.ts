import { groupsOf } from '../../../../domain/analysis/grouping.js';
import { trouble, type Piece } from '../../../../domain/intake/join-run.js';
import { isRed } from '../../../../domain/intake/retries.js';
import type { Report } from '../../../../domain/report.js';
import { HttpError } from '../../http/http.js';
import type { Build, BuildMark, CiService, Fetched } from './ci-source.js';
import { reportOfSuite, type TestReport } from './gitlab-test-report.js';
import { redJob, SMALL_ARCHIVE_BYTES, soundsLikeTests } from './jobs.js';
import type { Session } from './session.js';

interface Pipeline {
  readonly id: number;
  readonly project_id?: number;
  readonly sha: string;
  readonly ref?: string;
  readonly status: string;
  readonly source?: string;
  readonly created_at: string;
  readonly updated_at: string;
  readonly web_url?: string;
}

interface Job {
  readonly id: number;
  readonly name: string;
  readonly stage?: string;
  readonly status: string;
  readonly allow_failure?: boolean;
  readonly failure_reason?: string;
  readonly web_url?: string;
  readonly artifacts?: readonly { readonly file_type: string; readonly size?: number }[];
  readonly artifacts_expire_at?: string | null;
  readonly downstream_pipeline?: Pipeline | null;
}

interface PipelineBuild extends Build {
  readonly pipeline: Pipeline;
}

/** `manual` and `scheduled` wait for a person or a timer, perhaps for good. Their going on changes the version. */
const AT_REST = ['success', 'failed', 'canceled', 'skipped', 'manual', 'scheduled'];
const HAS_RUN = ['success', 'failed', 'canceled'];
const SHARD = / \d+\/\d+$/;

const versionOf = ({ status, updated_at }: Pipeline): string => `${status} ${Date.parse(updated_at)}`;
/** The name that GitLab's test report gives to all the parallel jobs of one definition. */
const groupOf = ({ name }: Job): string => name.replace(/:? (?:\d+[\s:/\\]+\d+|\[.*\])$/, '');
const holds = (job: Job, type: string): boolean => job.artifacts?.some(({ file_type }) => file_type === type) ?? true;
const runsTests = (job: Job): boolean => soundsLikeTests(job.name) || (!!job.artifacts && holds(job, 'junit'));

function buildOf(pipeline: Pipeline): PipelineBuild {
  return {
    pipeline,
    id: String(pipeline.id),
    version: versionOf(pipeline),
    finished: AT_REST.includes(pipeline.status),
    commit: pipeline.sha,
    branch: pipeline.ref?.replace(/^refs\/(merge-requests\/\d+)\/.*/, '$1'),
    url: pipeline.web_url,
    startedAt: Date.parse(pipeline.created_at),
  };
}

export interface GitLabOptions {
  /** "/projects/group%2Fapp" */
  readonly path: string;
  readonly branch?: string;
  readonly suite: string;
}

export function gitlabService(session: Session, { path, branch, suite }: GitLabOptions): CiService<PipelineBuild> {
  const newestChanges = { order_by: 'updated_at', sort: 'desc', ref: branch };
  let triggersEndpoint = 'trigger_jobs';

  async function triggersOf(id: number): Promise<Job[]> {
    const endpoint = triggersEndpoint;
    try {
      return await session.all<Job>({ path: `${path}/pipelines/${id}/${endpoint}` });
    } catch (error) {
      if (!(error instanceof HttpError) || error.status !== 404 || endpoint === 'bridges') throw error;
      triggersEndpoint = 'bridges';
      return triggersOf(id);
    }
  }

  async function reportOf(job: Job, name: string): Promise<Report | undefined> {
    const download = `${path}/jobs/${job.id}/artifacts`;
    // Servers before 19.4 ignore file_type and send the archive, so only a refusal is worth a second request.
    let found = holds(job, 'junit')
      ? await session.reports({ path: download, query: { file_type: 'junit' }, accept: [400, 404, 410] }, name)
      : undefined;
    const size = job.artifacts?.find(({ file_type }) => file_type === 'archive')?.size ?? 0;
    const isLikely = runsTests(job) || soundsLikeTests(job.stage ?? '');
    if (!found && holds(job, 'archive') && (isLikely || size <= SMALL_ARCHIVE_BYTES)) {
      found = await session.reports({ path: download }, name);
    }
    return typeof found === 'object' && (isLikely || found.cases.length > 0) ? found : undefined;
  }

  async function testReportOf(id: number): Promise<NonNullable<TestReport['test_suites']>> {
    // A job token may not read it.
    const reply = await session.request({ path: `${path}/pipelines/${id}/test_report`, accept: [401, 403, 404] });
    return (reply.status < 300 && reply.json<TestReport>().test_suites) || [];
  }

  /** `prefix` holds the names of the jobs that triggered the pipeline. */
  async function piecesOfJobs(
    pipeline: Pipeline,
    jobs: readonly Job[],
    prefix: string,
    alone: boolean,
  ): Promise<Piece[]> {
    // GitLab's OpenAPI file allows only a numeric project on a job's log.
    const logs = `${pipeline.project_id ? `/projects/${pipeline.project_id}` : path}/jobs`;
    const attempts = jobs.filter(({ status }) => HAS_RUN.includes(status)).sort((a, b) => a.id - b.id);
    const latest = groupsOf(attempts, ({ name }) => name).map((tries) => tries.at(-1)!);
    const reports = new Map(
      await Promise.all(attempts.map(async (job) => [job, await reportOf(job, prefix + job.name)] as const)),
    );
    const noReports = ![...reports.values()].some(Boolean);
    const lacking = latest.filter(
      (job) => !reports.get(job) && (runsTests(job) || job.status === 'failed' || (noReports && alone)),
    );

    const summaries: Piece[] = [];
    const summarised = new Map<Job, Report>();
    for (const testSuite of lacking.length > 0 ? await testReportOf(pipeline.id) : []) {
      const members = latest.filter((job) => groupOf(job) === testSuite.name || job.name === testSuite.name);
      if (!noReports && !members.some((job) => lacking.includes(job))) continue;
      const report = reportOfSuite(prefix + (members.length === 1 ? members[0]!.name : testSuite.name), testSuite);
      // It covers all the parallel jobs, so it is of use only if it has more than their own reports.
      const known = members.reduce((count, job) => count + (reports.get(job)?.cases.length ?? 0), 0);
      if (report.cases.length <= known && report.problems.length === 0) continue;
      const attempt = Math.max(0, ...members.map((job) => job.id));
      summaries.push({ digest: String(attempt), attempt, report });
      for (const job of members) {
        reports.delete(job);
        summarised.set(job, report);
      }
    }

    const troubles = latest.map(async (job): Promise<Piece[]> => {
      const name = prefix + job.name;
      const report = reports.get(job) ?? summarised.get(job);
      if (job.status !== 'success' && !job.allow_failure && !(job.status === 'failed' && report && isRed(report))) {
        const ending =
          job.status === 'canceled' ? 'cancelled' : /timeout/.test(job.failure_reason ?? '') ? 'timed-out' : 'failed';
        const log = ending === 'cancelled' ? '' : await session.log({ path: `${logs}/${job.id}/trace` });
        return [redJob({ id: job.id, name, ending, url: job.web_url }, log)];
      }
      if (report || job.status !== 'success') return [];
      const hasExpired = Date.parse(job.artifacts_expire_at ?? '') < Date.now() && runsTests(job);
      const siblingsReported =
        SHARD.test(job.name) && latest.some((other) => groupOf(other) === groupOf(job) && reports.get(other));
      if (!hasExpired && !siblingsReported && !(job.artifacts && holds(job, 'junit'))) return [];
      const message = hasExpired
        ? `The reports of the job "${name}" have expired.`
        : `The report of the job "${name}" is missing.`;
      return [trouble(name, String(job.id), { kind: 'damaged', message, file: job.web_url })];
    });
    const own = attempts.flatMap((job) => {
      const report = reports.get(job);
      return report ? { digest: String(job.id), attempt: job.id, report } : [];
    });
    return [...own, ...summaries, ...(await Promise.all(troubles)).flat()];
  }

  async function fetchPipeline(pipeline: Pipeline, prefix: string): Promise<Fetched | undefined> {
    const [jobs, triggers] = await Promise.all([
      session.all<Job>({ path: `${path}/pipelines/${pipeline.id}/jobs`, query: { include_retried: true } }),
      triggersOf(pipeline.id),
    ]);
    // A pipeline that is triggered in another project is that project's build.
    const parents = triggers.filter(
      ({ downstream_pipeline: child }) => child && (child.project_id ?? pipeline.project_id) === pipeline.project_id,
    );
    const isBusy = jobs.some(({ status }) => status === 'running' || status === 'pending');
    if (isBusy || parents.some((job) => !AT_REST.includes(job.downstream_pipeline!.status))) return undefined;

    const [pieces, ...below] = await Promise.all([
      piecesOfJobs(pipeline, jobs, prefix, parents.length === 0),
      ...parents.map((job) => fetchPipeline(job.downstream_pipeline!, `${prefix}${job.name} > `)),
    ]);
    const children = Object.fromEntries(
      parents.map(({ downstream_pipeline: child }) => [child!.id, versionOf(child!)]),
    );
    for (const child of below) {
      if (!child) return undefined;
      pieces.push(...child.pieces);
      Object.assign(children, child.children);
    }
    for (const job of triggers) {
      if (job.status !== 'failed' || job.allow_failure || parents.includes(job)) continue;
      pieces.push(redJob({ id: job.id, name: prefix + job.name, ending: 'failed', url: job.web_url }, ''));
    }
    const kind = ({ failed: 'failed', canceled: 'cancelled' } as const)[pipeline.status];
    if (
      kind &&
      !pieces.some(({ report }) =>
        kind === 'failed' ? isRed(report) : report.problems.some((each) => each.kind === kind),
      )
    ) {
      const message = `Pipeline ${pipeline.id} ${kind === 'failed' ? 'failed outside any job' : 'was cancelled'}.`;
      pieces.push(trouble(`${prefix}pipeline`, versionOf(pipeline), { kind, message, file: pipeline.web_url }));
    }
    return { pieces, children: parents.length > 0 ? children : undefined };
  }

  return {
    listsByChange: true,
    async *list() {
      for await (const page of session.pages<Pipeline[]>({ path: `${path}/pipelines`, query: newestChanges })) {
        yield page.filter(({ source }) => source !== 'parent_pipeline').map(buildOf);
      }
    },
    async outdated(marks: ReadonlyMap<string, BuildMark>) {
      const parents = [...marks].filter(([, { children }]) => children);
      if (parents.length === 0) return [];
      const query = { ...newestChanges, source: 'parent_pipeline', per_page: 100 };
      const recent = (await session.request({ path: `${path}/pipelines`, query })).json<Pipeline[]>();
      const stale = parents.filter(([, { children }]) =>
        recent.some((child) => (children![child.id] ?? versionOf(child)) !== versionOf(child)),
      );
      return Promise.all(
        stale.map(async ([id]) => buildOf((await session.request({ path: `${path}/pipelines/${id}` })).json())),
      );
    },
    fetch: ({ pipeline }) => fetchPipeline(pipeline, ''),
    suiteOf: async () => suite,
  };
}
