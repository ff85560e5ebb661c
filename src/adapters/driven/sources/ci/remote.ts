import { messageOf, WhyredError } from '../../../../domain/errors.js';
import type { Git } from '../../../../ports/git.js';
import type { Finding } from '../../../../ports/health-check.js';
import type { ReportReader } from '../../../../ports/report-reader.js';
import type { ReportSource } from '../../../../ports/report-source.js';
import { github, gitlab, parseRemote, type Forge, type Project } from '../../http/forges.js';
import type { Http } from '../../http/http.js';
import type { Environment } from '../../http/transport.js';
import { createCiSource } from './ci-source.js';
import { githubService } from './github.js';
import { gitlabService } from './gitlab.js';

/** Three pages of builds. */
const BUILDS = 300;
/** Well under GitHub's 100 concurrent requests. Its limits per minute are left to the waits that it asks for. */
const CONCURRENCY = 16;

type Provider = 'gitlab' | 'github';

export interface RemoteOptions {
  readonly env: Environment;
  readonly http: Http;
  readonly git: Git;
  readonly reader: ReportReader;
  readonly defaultSuite: string;
  /** The services that the config or a token turns on. */
  readonly providers: readonly Provider[];
  readonly settings: {
    readonly project?: string;
    readonly branch?: string;
    readonly workflow?: string;
    readonly artifacts?: string;
    readonly suite?: string;
    readonly builds?: number;
    readonly concurrency?: number;
  };
}

/** With tokens for both services, the project is on the one whose host the git remote names. */
async function locate({
  env,
  git,
  providers,
  settings,
}: RemoteOptions): Promise<{ kind: Provider; forge: Forge; project: Project }> {
  const host = parseRemote((await git.remoteUrl()) ?? '')?.host;
  const forges = providers.map((kind) => ({ kind, forge: { gitlab, github }[kind](env) }));
  const isHome = ({ forge }: { forge: Forge }): boolean =>
    URL.parse(forge.service.baseUrl)?.hostname.replace(/^api\./, '') === host;
  const chosen = forges.find(isHome) ?? forges.find(({ kind }) => host?.includes(kind)) ?? forges[0]!;
  return { ...chosen, project: await chosen.forge.project(settings.project, git) };
}

export async function remoteSource(options: RemoteOptions): Promise<ReportSource> {
  const { kind, forge, project } = await locate(options);
  const {
    branch,
    workflow,
    artifacts,
    suite = options.defaultSuite,
    builds = BUILDS,
    concurrency = CONCURRENCY,
  } = options.settings;
  const markPrefix = `${kind}:${URL.parse(forge.service.baseUrl)?.host}/${project.name}`;
  const common = {
    ...{ kind, markPrefix, builds, concurrency },
    selection: `${branch ?? ''} ${workflow ?? ''}`,
    name: `${forge.service.name} project ${project.name}`,
    client: options.http.connect(forge.service),
    reader: options.reader,
  };
  const { path } = project;
  if (kind === 'gitlab') return createCiSource(common, (session) => gitlabService(session, { path, branch, suite }));
  const pattern = artifacts === undefined ? undefined : wildcard(artifacts);
  return createCiSource(common, (session, receiver) =>
    githubService(session, receiver, { path, markPrefix, branch, workflow, artifacts: pattern, suite }),
  );
}

function wildcard(pattern: string): RegExp {
  return new RegExp(`^${pattern.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')}$`, 'i');
}

/** `required` is false when only a token, perhaps meant for something else, suggests a source. */
export async function checkRemote(options: RemoteOptions, required: boolean, signal: AbortSignal): Promise<Finding> {
  const subject = 'CI source';
  try {
    const { kind, forge, project } = await locate(options);
    const path = `${project.path}/${kind === 'gitlab' ? 'pipelines' : 'actions/runs'}`;
    await options.http.connect(forge.service).json({ path, query: { per_page: 1 }, signal });
    const detail = `${forge.service.name} project ${project.name}`;
    if (forge.credential !== 'none') return { subject, status: 'ok', detail };
    const remedy = `Set ${kind.toUpperCase()}_TOKEN.`;
    return { subject, status: 'warning', detail: `${detail} answers, but its artifacts may need a token.`, remedy };
  } catch (error) {
    const remedy = error instanceof WhyredError ? error.remedy : undefined;
    return { subject, status: required ? 'error' : 'warning', detail: messageOf(error), remedy };
  }
}
