import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { CodeState, Commit, Git } from '../../../ports/git.js';
import { isInside } from '../files/workspace.js';

/** Larger files count by size and date: they are rarely source, and hashing them would delay every run. */
const LARGEST_HASHED_FILE = 2 ** 20;
const MOST_HASHED_FILES = 2_000;
const MOST_COMMITS = 2_000;
/** What running tests leaves behind, in projects that do not ignore it. Tracked files always count. */
const BY_PRODUCT =
  /(^|\/)(\.whyred|node_modules|__pycache__|\.pytest_cache|\.nyc_output|test-results|playwright-report|allure-results|surefire-reports|target\/(test-)?classes|target\/maven-status)\/|^coverage\/|(^|\/)\.coverage$/;

/** Commits come from reports, so only a hash may reach git's command line. */
const isHash = (text: string): boolean => /^[0-9a-f]{4,64}$/i.test(text);

export function createGit(root: string): Git {
  function git(dir: string | undefined, ...args: string[]): Promise<string | undefined> {
    // The checkout may be a stranger's: its fsmonitor hook is a command. No index lock is taken, either.
    const safe = [
      '--no-optional-locks',
      '-c',
      'core.fsmonitor=false',
      '-c',
      'core.quotePath=false',
      '-c',
      'log.showSignature=false',
    ];
    return new Promise((resolve) => {
      execFile('git', [...safe, ...args], { cwd: dir ?? root, maxBuffer: 2 ** 28, timeout: 60_000 }, (error, stdout) =>
        resolve(error ? undefined : stdout),
      );
    });
  }

  async function digestOf(top: string, paths: readonly string[]): Promise<string> {
    const hash = createHash('sha256');
    for (const [i, path] of paths.toSorted().entries()) {
      const stats = await lstat(join(top, path)).catch(() => undefined);
      const hashed = stats?.isFile() && stats.size <= LARGEST_HASHED_FILE && i < MOST_HASHED_FILES;
      hash
        .update(`\0${path}\0`)
        .update(hashed ? await readFile(join(top, path)).catch(() => '') : `${stats?.size}@${stats?.mtimeMs}`);
    }
    return hash.digest('hex').slice(0, 16);
  }

  return {
    async state(dir, ignoring = []): Promise<CodeState | undefined> {
      const [head, status] = await Promise.all([
        git(dir, 'rev-parse', '--show-toplevel', 'HEAD', '--symbolic-full-name', 'HEAD'),
        git(dir, 'status', '--porcelain', '-z', '--no-renames', '--untracked-files=all'),
      ]);
      const [top, commit, ref] = head?.split('\n') ?? [];
      if (!top || !commit || status === undefined) return undefined;
      const changed = status
        .split('\0')
        .filter((entry) => {
          const path = entry.slice(3);
          if (!entry.startsWith('??')) return path !== '';
          return !BY_PRODUCT.test(path) && !ignoring.some((ignored) => isInside(ignored, join(top, path)));
        })
        .map((entry) => entry.slice(3));
      const branch = /^refs\/heads\/(.+)/.exec(ref ?? '')?.[1];
      return { commit, branch, dirty: changed.length > 0 ? await digestOf(top, changed) : undefined };
    },

    async defaultBranch(dir) {
      const refs = await git(dir, 'for-each-ref', '--format=%(symref)', 'refs/remotes/origin/HEAD');
      return /^refs\/remotes\/origin\/(.+)/.exec(refs ?? '')?.[1];
    },

    async remoteUrl(dir) {
      const remotes = [
        ...((await git(dir, 'config', '--get-regexp', '^remote\\..*\\.url$')) ?? '').matchAll(
          /^remote\.(.+)\.url (.+)$/gm,
        ),
      ];
      return (remotes.find(([, name]) => name === 'origin') ?? remotes[0])?.[2];
    },

    async commitsBetween(good, bad, dir): Promise<Commit[] | undefined> {
      if (!isHash(good) || !isHash(bad)) return undefined;
      const format = '--format=%x00%H%n%an%n%aI%n%s';
      const log = await git(
        dir,
        'log',
        '--reverse',
        '--topo-order',
        `--max-count=${MOST_COMMITS}`,
        '--name-only',
        '--no-renames',
        format,
        `${good}..${bad}`,
        '--',
      );
      return log
        ?.split('\0')
        .slice(1)
        .map((entry) => {
          const [sha = '', author = '', date = '', subject = '', ...files] = entry.split('\n');
          return { sha, author, date, subject, files: files.filter(Boolean) };
        });
    },
  };
}
