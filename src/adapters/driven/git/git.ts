import { createHash } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { lstat, readFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { CodeState, Commit, Git, LastChanges } from '../../../ports/git.js';
import { isInside } from '../files/workspace.js';
import { LOG_FORMAT, parseLog, runGit } from './run-git.js';

/** Larger files count by size and date: they are rarely source, and hashing them would delay every run. */
const LARGEST_HASHED_FILE = 2 ** 20;
const MOST_HASHED_FILES = 2_000;
const MOST_COMMITS = 2_000;
/** Tests leave logs, screenshots and state behind, so a new file is an edit only if it looks like code or settings. */
const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|s?css|py|java|kts?|groovy|gradle|scala|rb|go|rs|cs|fs|php|swift|dart|exs?|[ch](pp)?|cc|m|sh|sql|feature|snap|json|ya?ml|toml|ini|cfg|properties|env)$/i;
/** Where runners write, in projects that do not ignore it. */
const BY_PRODUCT =
  /(^|\/)(\.whyred|node_modules|__pycache__|\.pytest_cache|\.nyc_output|test-results|playwright-report|allure-results|surefire-reports|target\/(test-)?classes|target\/maven-status)\/|^coverage\/|(^|\/)\.coverage$/;

/** Commits come from reports, so only a hash may reach git's command line. */
const isHash = (text: string): boolean => /^[0-9a-f]{4,64}$/i.test(text);

function isOutput(top: string, untracked: string, ignoring: readonly string[]): boolean {
  const path = join(top, untracked);
  if (!CODE.test(untracked) || BY_PRODUCT.test(untracked)) return true;
  return ignoring.includes(path) || ignoring.some((ignored) => isInside(ignored, path));
}

/** A deleted file leaves its mark on its folder. */
function writtenAt(path: string): number {
  try {
    return lstatSync(path).mtimeMs;
  } catch {
    return writtenAt(dirname(path));
  }
}

/** `notCode` are absolute paths whose changes never count, such as the quarantine list. */
export function createGit(root: string, notCode: readonly string[] = []): Git {
  const git = (dir: string | undefined, ...args: string[]): Promise<string | undefined> =>
    runGit(dir ?? root, args).catch(() => undefined);

  const isCode = (top: string, path: string): boolean =>
    !notCode.some((place) => basename(place) === basename(path) && isInside(place, join(top, path)));

  async function digestOf(top: string, paths: readonly string[]): Promise<string> {
    if (paths.length === 0) return '';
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
      const [tracked, untracked]: [string[], string[]] = [[], []];
      for (const entry of status.split('\0').filter(Boolean)) {
        const path = entry.slice(3);
        const isNew = entry.startsWith('??');
        if (isCode(top, path) && !(isNew && isOutput(top, path, ignoring))) (isNew ? untracked : tracked).push(path);
      }
      const dirty = `${await digestOf(top, tracked)}+${await digestOf(top, untracked)}`;
      const branch = /^refs\/heads\/(.+)/.exec(ref ?? '')?.[1];
      return { commit, branch, dirty: dirty === '+' ? undefined : dirty };
    },

    async lastChanges(dir = root, ignoring = []): Promise<LastChanges | undefined> {
      const head = await git(dir, 'rev-parse', '--show-toplevel', '--git-path', 'logs/HEAD');
      const [top, reflog] = head?.split('\n') ?? [];
      if (!top || !reflog) return undefined;
      const files = async (...which: string[]): Promise<string[] | undefined> =>
        (await git(top, 'ls-files', '-z', ...which))?.split('\0').filter(Boolean);
      const [seconds, tracked, untracked] = await Promise.all([
        git(top, 'log', '-1', '--format=%ct'),
        files(),
        files('--others', '--exclude-standard'),
      ]);
      if (!seconds || !tracked || !untracked) return undefined;
      const code = [...tracked, ...untracked.filter((path) => !isOutput(top, path, ignoring))].filter((path) =>
        isCode(top, path),
      );
      const known = new Set(tracked.map((path) => join(top, path)));
      const committedAt = Number(seconds) * 1000;
      return {
        committedAt,
        movedAt: Math.max(committedAt, lstatSync(resolve(dir, reflog), { throwIfNoEntry: false })?.mtimeMs ?? 0),
        editedAt: code.reduce((latest, path) => Math.max(latest, writtenAt(join(top, path))), 0),
        tracks: (path) => known.has(path),
      };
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
      const log = await git(
        dir,
        'log',
        '--reverse',
        '--topo-order',
        `--max-count=${MOST_COMMITS}`,
        ...LOG_FORMAT,
        `${good}..${bad}`,
        '--',
      );
      return log === undefined ? undefined : parseLog(log);
    },
  };
}
