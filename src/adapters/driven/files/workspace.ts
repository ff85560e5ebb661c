import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { codeOf, WhyredError } from '../../../domain/errors.js';
import { clip } from '../../../domain/text.js';
import type { Workspace } from '../../../ports/workspace.js';
import { writeAtomically } from './text-file.js';

/** Resolves the symlinks of a path that need not exist yet, dangling ones too. */
function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || dirname(path) === path) return path;
    const parent = realPath(dirname(path));
    const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? realPath(resolve(parent, readlinkSync(path))) : join(parent, basename(path));
  }
}

function leadsInside(way: string): boolean {
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export function isInside(folder: string, path: string): boolean {
  return leadsInside(relative(realPath(folder), realPath(path)));
}

/** `folders` are the places outside the root that the user has named. */
export function createWorkspace(root: string, folders: readonly string[] = [], chosenOutputDir?: string): Workspace {
  const stateDir = join(root, '.whyred');
  const outputDir = chosenOutputDir ?? join(stateDir, 'output');
  const allowed = [root, ...folders, ...(chosenOutputDir ? [chosenOutputDir] : [])];

  async function ensureStateDir(...segments: string[]): Promise<string> {
    const dir = join(stateDir, ...segments);
    // A cloned repository could ship .whyred as a link to anywhere.
    if (!isInside(root, dir))
      throw new WhyredError('config', `${dir} links to a place outside the workspace.`, 'Remove the link.');
    await mkdir(dir, { recursive: true });
    await writeFile(join(stateDir, '.gitignore'), '*\n', { flag: 'wx' }).catch((error) => {
      if (codeOf(error) !== 'EEXIST') throw error;
    });
    return dir;
  }

  return {
    root,
    stateDir,
    outputDir,
    ensureStateDir,
    contains: (path) => allowed.some((folder) => isInside(folder, resolve(root, path))),
    display(path) {
      const way = relative(root, resolve(root, path));
      return leadsInside(way) ? way.split(sep).join('/') || '.' : path;
    },
    async writeOutput(filename, content) {
      if (!/^[^./\\:\0][^/\\:\0]{0,199}$/.test(filename)) {
        throw new WhyredError(
          'input',
          `"${clip(filename, 80)}" is not a plain file name.`,
          `Output always goes into ${outputDir}; QA_OUTPUT_DIR moves it.`,
        );
      }
      if (!chosenOutputDir) await ensureStateDir('output');
      const path = join(outputDir, filename);
      await writeAtomically(path, content);
      return path;
    },
  };
}
