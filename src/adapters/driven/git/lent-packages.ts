import { existsSync } from 'node:fs';
import { mkdir, readdir, realpath, symlink } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { isInside } from '../files/workspace.js';

/** The packages of a node_modules folder that are links to the checkout's own folders, with those folders' paths. */
async function workspaceLinks(packages: string, top: string, scope = ''): Promise<[name: string, folder: string][]> {
  const entries = await readdir(join(packages, scope), { withFileTypes: true });
  const links = entries.map(async (entry): Promise<[string, string][]> => {
    const name = join(scope, entry.name);
    if (!scope && name.startsWith('@') && entry.isDirectory()) return workspaceLinks(packages, top, name);
    if (!entry.isSymbolicLink() || !existsSync(join(packages, name))) return [];
    const target = await realpath(join(packages, name));
    const folder = relative(top, target);
    return isInside(top, target) && !folder.split(sep).includes('node_modules') ? [[name, folder]] : [];
  });
  return (await Promise.all(links)).flat();
}

/**
 * Node looks for packages in every parent folder. Linking the checkout's node_modules above the worktree lends them
 * to a suite with no set-up command, while one that installs its own cannot overwrite them. Returns the worktree's place.
 */
export async function placeUnderPackages(base: string, top: string, prefix: string): Promise<string> {
  const steps = prefix.split('/').filter(Boolean);
  const own = new Map<string, string>();
  let place = base;
  for (let depth = 0; depth <= steps.length; depth++) {
    const packages = join(top, ...steps.slice(0, depth), 'node_modules');
    if (!existsSync(packages)) continue;
    await symlink(packages, join(place, 'node_modules'), 'junction');
    await mkdir((place = join(place, 'in')));
    for (const [name, folder] of await workspaceLinks(packages, top)) own.set(name, folder);
  }

  // A monorepo's own packages must come from the commit under test, or every commit would run today's code.
  const tree = join(place, 'tree');
  for (const [name, folder] of own) {
    const link = join(place, 'node_modules', name);
    await mkdir(dirname(link), { recursive: true });
    await symlink(join(tree, folder), link, 'junction');
  }
  return tree;
}
