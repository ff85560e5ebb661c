import { WhyredError } from '../../../domain/errors.js';
import type { Git } from '../../../ports/git.js';
import { baseOf } from './address.js';
import type { Service } from './http.js';
import type { Environment } from './transport.js';

/** How to reach GitHub or GitLab. The address and the credential come from the environment alone. */
export interface Forge {
  readonly service: Service;
  /** `job` is GitLab's CI_JOB_TOKEN, which reads artifacts but not issues. */
  readonly credential: 'token' | 'job' | 'none';
  /** The configured project, else the one that CI names, else the git remote's. */
  project(configured: string | undefined, git: Git): Promise<Project>;
}

export interface Project {
  /** "owner/repo" or "group/subgroup/app" */
  readonly name: string;
  /** Where its API paths start: "/repos/owner/repo" or "/projects/group%2Fapp". */
  readonly path: string;
}

export function github(env: Environment): Forge {
  const token = (env.GITHUB_TOKEN ?? env.GH_TOKEN)?.trim();
  const service: Service = {
    name: 'GitHub',
    baseUrl: env.GITHUB_API_URL ?? 'https://api.github.com',
    addressVariable: 'GITHUB_API_URL',
    headers: {
      accept: 'application/vnd.github+json',
      'x-github-api-version': '2022-11-28',
      ...(token && { authorization: `Bearer ${token}` }),
    },
    remedies: {
      401: 'Set GITHUB_TOKEN to a token that has not expired.',
      403: 'Give GITHUB_TOKEN access to this repository: Actions (read) to sync runs, Issues (write) to file bugs.',
      404: 'Check the repository’s name, and that GITHUB_TOKEN can see it. For Enterprise Server, GITHUB_API_URL ends in /api/v3.',
    },
  };
  return {
    service,
    credential: token ? 'token' : 'none',
    async project(configured, git) {
      const name = configured ?? env.GITHUB_REPOSITORY ?? (await remoteProject(git, service, 'github.com'));
      if (!/^[\w-][\w.-]*\/(?!\.+$)[\w.-]+$/.test(name)) {
        throw new WhyredError('config', `"${name}" is not a GitHub repository.`, 'Write it as "owner/name".');
      }
      return { name, path: `/repos/${name}` };
    },
  };
}

export function gitlab(env: Environment): Forge {
  const site = (address: string): string => address.trim().replace(/(\/api\/v4)?\/?$/, '');
  const address = site(env.GITLAB_URL ?? env.CI_SERVER_URL ?? 'https://gitlab.com');
  const token = env.GITLAB_TOKEN?.trim();
  // A job's token and project belong to the server that runs the job.
  const job = address === site(env.CI_SERVER_URL ?? address) ? env : {};
  const service: Service = {
    name: 'GitLab',
    baseUrl: `${address}/api/v4`,
    addressVariable: 'GITLAB_URL',
    headers: token ? { 'private-token': token } : job.CI_JOB_TOKEN ? { 'job-token': job.CI_JOB_TOKEN } : {},
    remedies: {
      401: 'Set GITLAB_TOKEN to a token that has not expired.',
      403: 'Give GITLAB_TOKEN the scope read_api to sync runs, or api to file bugs.',
      404: 'Check the project’s path and GITLAB_URL, and that GITLAB_TOKEN can see the project.',
    },
  };
  return {
    service,
    credential: token ? 'token' : job.CI_JOB_TOKEN ? 'job' : 'none',
    async project(configured, git) {
      const name = configured ?? job.CI_PROJECT_PATH ?? (await remoteProject(git, service, 'gitlab.com'));
      if (!/^(\d+|[\w.-]+(\/[\w.-]+)+)$/.test(name)) {
        throw new WhyredError(
          'config',
          `"${name}" is not a GitLab project.`,
          'Write it as "group/name", or give its id.',
        );
      }
      return { name, path: `/projects/${encodeURIComponent(name)}` };
    },
  };
}

/** Reads https://, ssh:// and scp-like (git@host:group/app.git) remotes. */
export function parseRemote(remote: string): { readonly host: string; readonly path: string } | undefined {
  const url = URL.parse(remote.includes('://') ? remote : remote.replace(/^([^/:]{2,}):\/?/, 'ssh://$1/'));
  if (!url?.hostname) return undefined;
  return { host: url.hostname.toLowerCase(), path: url.pathname.replace(/^\/|(\.git)?\/?$/g, '') };
}

async function remoteProject(git: Git, service: Service, publicHost: string): Promise<string> {
  const nameIt = `Name the ${service.name} project in the config`;
  const remote = parseRemote((await git.remoteUrl()) ?? '');
  if (!remote) throw new WhyredError('config', `No git remote tells the ${service.name} project.`, `${nameIt}.`);
  const base = baseOf(service);
  const isPublic = (host: string): boolean => host === publicHost || host.endsWith(`.${publicHost}`);
  // A project of the same name on the public service is someone else's, and a private server's token must not go there.
  if (isPublic(base.hostname) && !isPublic(remote.host)) {
    throw new WhyredError(
      'config',
      `The git remote is on ${remote.host}, not on ${publicHost}.`,
      `${nameIt}, or set ${service.addressVariable} if ${remote.host} is your ${service.name} server.`,
    );
  }
  const subfolder = base.pathname.replace(/^\/|api\/v\d\/?$/g, '');
  return remote.path.startsWith(subfolder) ? remote.path.slice(subfolder.length) : remote.path;
}
