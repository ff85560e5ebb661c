import { groupsOf } from '../../../../domain/analysis/grouping.js';
import { trouble, type Piece } from '../../../../domain/intake/join-run.js';
import { isRed } from '../../../../domain/intake/retries.js';
import { wordsOf } from '../../../../domain/intake/legs.js';
import type { Receiver } from '../../../../ports/report-source.js';
import type { Build, CiService } from './ci-source.js';
import { redJob, SMALL_ARCHIVE_BYTES, soundsLikeTests, type RedJob } from './jobs.js';
import type { Session } from './session.js';

interface WorkflowRun {
  readonly id: number;
  readonly name?: string | null;
  readonly path?: string;
  readonly workflow_id: number;
  readonly head_branch: string | null;
  readonly head_sha: string;
  readonly run_attempt?: number;
  readonly status: string | null;
  readonly conclusion: string | null;
  readonly html_url?: string;
  readonly created_at: string;
  readonly repository?: { readonly full_name: string };
  readonly head_repository?: { readonly full_name: string } | null;
}

interface Artifact {
  readonly id: number;
  readonly name: string;
  readonly size_in_bytes: number;
  readonly expired: boolean;
}

interface Job {
  readonly id: number;
  readonly name: string;
  readonly conclusion: string | null;
  readonly html_url?: string | null;
}

interface RunBuild extends Build {
  readonly run: WorkflowRun;
}

const ENDINGS: Readonly<Record<string, RedJob['ending'] | undefined>> = {
  failure: 'failed',
  startup_failure: 'failed',
  timed_out: 'timed-out',
  cancelled: 'cancelled',
};

function buildOf(run: WorkflowRun): RunBuild {
  const [home, origin] = [run.repository?.full_name, run.head_repository?.full_name];
  // A fork's "main" is not this project's.
  const owner = home && origin && origin !== home ? `${origin.split('/')[0]}:` : '';
  return {
    run,
    id: String(run.id),
    version: `${run.run_attempt ?? 1} ${run.conclusion}`,
    finished: run.status === 'completed',
    commit: run.head_sha,
    branch: run.head_branch ? owner + run.head_branch : undefined,
    url: run.html_url,
    startedAt: Date.parse(run.created_at),
  };
}

/** A run's `name` may be its own, from `run-name`; the file's is the workflow's. */
function workflowOf({ path, name, workflow_id }: WorkflowRun): string {
  return /([^/@]+)\.ya?ml/.exec(path ?? '')?.[1] ?? name ?? String(workflow_id);
}

function isForTests(run: WorkflowRun): boolean {
  const names = `${workflowOf(run)} ${run.name ?? ''}`;
  return soundsLikeTests(names) || /\b(?:ci|build|nightly)\b/i.test(names);
}

export interface GitHubOptions {
  /** "/repos/owner/name" */
  readonly path: string;
  readonly markPrefix: string;
  readonly branch?: string;
  readonly workflow?: string;
  /** Matches the names of the artifacts that hold reports. */
  readonly artifacts?: RegExp;
  readonly suite: string;
}

export function githubService(session: Session, receiver: Receiver, options: GitHubOptions): CiService<RunBuild> {
  const actions = `${options.path}/actions`;

  async function pieceOf(artifact: Artifact, run: WorkflowRun): Promise<Piece[]> {
    const { id, name } = artifact;
    const isLikely = options.artifacts?.test(name) ?? (soundsLikeTests(name) && !/cover|lcov/i.test(name));
    if (!isLikely && (options.artifacts || artifact.size_in_bytes > SMALL_ARCHIVE_BYTES)) return [];
    const report = artifact.expired
      ? undefined
      : await session.reports({ path: `${actions}/artifacts/${id}/zip` }, name);
    if (report === undefined && isLikely) {
      return [
        {
          ...trouble(name, String(id), { kind: 'damaged', message: `The artifact "${name}" has expired.` }),
          attempt: id,
        },
      ];
    }
    if (typeof report !== 'object' || (!isLikely && report.cases.length === 0)) return [];
    // Names must differ between attempts, so workflows often end them with the attempt's number.
    const [, stem, attempt] = /^(.*\D)(\d{1,2})$/.exec(name) ?? [];
    const repeats = Number(attempt) > 1 && Number(attempt) <= (run.run_attempt ?? 1) ? `${stem}1` : undefined;
    return [{ digest: String(id), attempt: id, repeats, report }];
  }

  /** Artifacts do not name their job, so each one with failures accounts for the red job that is named most like it. */
  async function unexplained(run: WorkflowRun, pieces: readonly Piece[]): Promise<Piece[]> {
    const jobs = await session.all<Job, { jobs: Job[] }>(
      { path: `${actions}/runs/${run.id}/jobs`, query: { filter: 'latest' } },
      (page) => page.jobs,
    );
    const failed = jobs.filter(({ conclusion }) => conclusion === 'failure');
    const red = new Set(jobs.filter(({ conclusion }) => ENDINGS[conclusion ?? '']));
    const latest = groupsOf(pieces, ({ report }) => report.file).map((tries) => tries.at(-1)!.report);
    const failing = latest.filter((report) => report.cases.length > 0 && isRed(report));
    for (const { file } of failing) {
      const words = new Set(wordsOf(file.toLowerCase()));
      const likeness = ({ name }: Job): number =>
        wordsOf(name.toLowerCase()).filter((word) => words.has(word)).length + Number(soundsLikeTests(name)) / 2;
      red.delete(failed.filter((job) => red.has(job)).sort((a, b) => likeness(b) - likeness(a))[0]!);
    }
    // In a failed run, cancelled jobs are the other legs of a matrix that stops at its first failure.
    const shown = [...red].filter(({ conclusion }) => conclusion !== 'cancelled' || failed.length === 0);
    const told = await Promise.all(
      shown.map(async ({ id, name, conclusion, html_url }) => {
        const log = conclusion === 'cancelled' ? '' : await session.log({ path: `${actions}/jobs/${id}/logs` });
        return redJob({ id, name, ending: ENDINGS[conclusion!]!, url: html_url ?? undefined }, log);
      }),
    );
    const kind = ENDINGS[run.conclusion!]!;
    if (told.length > 0 || (kind === 'failed' && failing.length > 0)) return told;
    const message = `The workflow run ended as "${run.conclusion}" outside any job.`;
    return [trouble('workflow', `${run.run_attempt}`, { kind, message, file: run.html_url })];
  }

  return {
    listsByChange: false,
    async *list() {
      const workflow = options.workflow ? `/workflows/${encodeURIComponent(options.workflow)}` : '';
      const request = {
        path: `${actions}${workflow}/runs`,
        query: { branch: options.branch, exclude_pull_requests: true },
      };
      for await (const page of session.pages<{ workflow_runs: WorkflowRun[] }>(request))
        yield page.workflow_runs.map(buildOf);
    },

    async fetch({ run }) {
      if (run.conclusion !== 'success' && !ENDINGS[run.conclusion ?? '']) return { pieces: [] };
      const artifacts = await session.all<Artifact, { artifacts: Artifact[] }>(
        { path: `${actions}/runs/${run.id}/artifacts` },
        (page) => page.artifacts,
      );
      const pieces = (
        await Promise.all(artifacts.sort((a, b) => a.id - b.id).map((artifact) => pieceOf(artifact, run)))
      ).flat();
      return { pieces: run.conclusion === 'success' ? pieces : [...pieces, ...(await unexplained(run, pieces))] };
    },

    /**
     * Each workflow is a suite, or its latest run would hide another's. The first that looks like the main one shares
     * the history of local reports. The choice is kept, so that it holds when workflows come and go.
     */
    async suiteOf({ run }, hasTests, listed) {
      if (options.workflow) return options.suite;
      const prefix = `${options.markPrefix}:workflow:`;
      const chosen = await receiver.marks(prefix);
      const key = prefix + run.workflow_id;
      if (chosen.has(key)) return chosen.get(key);
      const others = listed.map((build) => build.run).filter(({ workflow_id }) => workflow_id !== run.workflow_id);
      if (!hasTests && !isForTests(run) && others.length > 0) return undefined;
      const isMain = ![...chosen.values()].includes(options.suite) && (hasTests || !others.some(isForTests));
      const isNamesake = others.some((other) => workflowOf(other) === options.suite);
      const suite = isMain && !isNamesake ? options.suite : workflowOf(run);
      if (hasTests || isMain) await receiver.saveMarks(new Map([[key, suite]]));
      return suite;
    },
  };
}
