import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import type { Git } from '../../../ports/git.js';
import { parseRemote } from '../http/forges.js';
import type { Environment } from '../http/transport.js';

export interface ProjectName {
  readonly name: string;
  /** Nothing but the folder's name tells it, so another checkout may not agree. */
  readonly guessed?: boolean;
}

/** A name on which every clone agrees, whether by SSH or HTTPS: "gitlab.com/shop/web", plus the folder in a monorepo. */
export async function defaultProject(
  root: string,
  git: Pick<Git, 'remoteUrl'>,
  env: Environment,
): Promise<ProjectName> {
  const inActions =
    env.GITHUB_REPOSITORY && `${env.GITHUB_SERVER_URL ?? 'https://github.com'}/${env.GITHUB_REPOSITORY}`;
  // Many CI images have no git, or one that distrusts the checkout's owner.
  const remote = parseRemote((await git.remoteUrl()) ?? '') ?? parseRemote(env.CI_PROJECT_URL ?? inActions ?? '');
  if (!remote) return { name: basename(root), guessed: true };
  const folder = relative(repositoryRoot(root) ?? root, root).replaceAll(sep, '/');
  const repository = `${remote.host}/${remote.path}`.toLowerCase();
  return { name: folder ? `${repository}:${folder}` : repository };
}

function repositoryRoot(dir: string): string | undefined {
  if (existsSync(join(dir, '.git'))) return dir;
  return dirname(dir) === dir ? undefined : repositoryRoot(dirname(dir));
}
