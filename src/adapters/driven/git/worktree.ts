import { existsSync } from 'node:fs';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, WhyredError } from '../../../domain/errors.js';
import type { WithWorktree } from '../../../ports/worktrees.js';
import { placeUnderPackages } from './lent-packages.js';
import { LOG_FORMAT, parseLog, runGit } from './run-git.js';

const hashesIn = (output: string): string[] => output.match(/^[0-9a-f]+/gm) ?? [];

export const withWorktree: WithWorktree = async (dir, use) => {
  const located = await runGit(dir, ['rev-parse', '--show-toplevel', '--show-prefix']).catch(() => {
    throw new WhyredError(
      'config',
      `${dir} is not in a git repository.`,
      'Bisecting needs git and the project’s commits.',
    );
  });
  const [top = '', prefix = ''] = located.split('\n');
  const git = (cwd: string, ...args: string[]): Promise<string> =>
    runGit(cwd, args).catch((error: { stderr?: string }) => {
      throw new WhyredError('config', `git ${args[0]} failed: ${error.stderr?.trim() || messageOf(error)}`);
    });

  const base = await realpath(await mkdtemp(join(tmpdir(), 'whyred-bisect-')));
  const tree = await placeUnderPackages(base, top, prefix);
  try {
    await git(top, 'worktree', 'add', '--detach', '--no-checkout', tree, 'HEAD');
    return await use({
      dir: join(tree, prefix),
      resolve: (revision) =>
        git(top, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`).then(
          (output) => hashesIn(output)[0],
          () => undefined,
        ),
      async checkOut(commit) {
        await git(tree, 'checkout', '--quiet', '--force', '--detach', commit);
        // Ignored build output goes too, or a commit that does not build would be tested with its neighbour's.
        await git(
          tree,
          'clean',
          '--quiet',
          '--force',
          '-dx',
          '--exclude=node_modules',
          '--exclude=.venv',
          '--exclude=venv',
        );
      },
      has: (path) => existsSync(join(tree, prefix, path)),
      suspects: async (bad, good) => hashesIn(await git(top, 'rev-list', '--bisect-all', bad, '--not', ...good, '--')),
      ancestors: async (commit, most) =>
        hashesIn(await git(top, 'rev-list', '--first-parent', '--skip=1', `--max-count=${most}`, commit, '--')),
      parents: async (commit) => hashesIn(await git(top, 'rev-parse', `${commit}^@`)),
      describe: async (commit) => parseLog(await git(top, 'log', '-1', ...LOG_FORMAT, commit, '--'))[0]!,
    });
  } finally {
    await git(top, 'worktree', 'remove', '--force', '--force', tree).catch(() => {});
    await rm(base, { recursive: true, force: true });
  }
};
