import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Commit } from '../../../ports/git.js';

/** A checkout's hooks and file monitor are commands, and whyred runs only suites. The rest fixes the output's form. */
const SETTINGS = [
  'core.fsmonitor=false',
  'core.hooksPath=/dev/null',
  'core.quotePath=false',
  'log.showSignature=false',
];
const LONGEST_MS = 600_000;

export const LOG_FORMAT = ['--name-only', '--no-renames', '--format=%x00%H%n%an%n%aI%n%s'];

export async function runGit(cwd: string, args: readonly string[]): Promise<string> {
  const all = ['--no-optional-locks', ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args];
  // Inside a git hook these point at the user's own index and tree, whatever the folder.
  const { GIT_DIR: _dir, GIT_INDEX_FILE: _index, GIT_WORK_TREE: _tree, ...env } = process.env;
  return (await promisify(execFile)('git', all, { cwd, env, maxBuffer: 2 ** 28, timeout: LONGEST_MS })).stdout;
}

/** Reads what `git log` prints with LOG_FORMAT. */
export function parseLog(log: string): Commit[] {
  return log
    .split('\0')
    .slice(1)
    .map((entry) => {
      const [sha = '', author = '', date = '', subject = '', ...files] = entry.split('\n');
      return { sha, author, date, subject, files: files.filter(Boolean) };
    });
}
