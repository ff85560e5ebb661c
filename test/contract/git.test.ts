import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createGit } from '../../src/adapters/driven/git/git.js';
import { withWorktree } from '../../src/adapters/driven/git/worktree.js';
import { fakeCommitGraph, fakeGit } from '../fakes/git.js';
import { commit, git, scratch, writeFiles } from '../support/scratch.js';

it('tells edits apart, and takes what tests leave behind for none', async () => {
  const dir = scratch();
  const head = commit(dir, { 'a.js': '1' });
  const { state } = createGit(dir, [join(dir, 'held.json')]);
  writeFiles(dir, {
    'run.log': '',
    'junit.xml': '',
    'test-results/x.json': '',
    'held.json': '',
    'out/report.json': '',
  });
  const now = () => state(undefined, [join(dir, 'out')]);
  expect(await now()).toEqual({ commit: head, branch: 'main', dirty: undefined });

  const digests = [];
  for (const files of [{ 'a.js': '2' }, { 'a.js': '3' }, { 'new.py': '' }]) {
    writeFiles(dir, files);
    digests.push((await now()).dirty);
  }
  expect(new Set([undefined, ...digests]).size).toBe(4);
  expect((await now()).dirty).toBe(digests.at(-1));
});

const REMOTE = 'git@example.com:team/shop.git';
const CHANGES = [['a'], ['ü b'], ['c', 'd'], ['e'], ['f']].map((files, n) => ({ subject: `Step ${n}`, files }));

function repository() {
  const dir = scratch();
  const shas = CHANGES.map(({ subject, files }) =>
    commit(dir, Object.fromEntries(files.map((name) => [name, ''])), subject),
  );
  git(dir, 'remote', 'add', 'fork', 'git@example.com:me/shop.git');
  git(dir, 'remote', 'add', 'origin', REMOTE);
  return { dir, shas };
}

const adapters = {
  git() {
    const { dir, shas } = repository();
    return { shas, git: createGit(dir), outside: createGit(scratch()), withGraph: (use) => withWorktree(dir, use) };
  },
  fake() {
    const shas = CHANGES.map((_, n) => `c${n}`.repeat(20));
    const git = fakeGit(
      CHANGES.map((change, n) => ({ ...change, sha: shas[n] })),
      { remote: REMOTE },
    );
    return { shas, git, outside: fakeGit(), withGraph: (use) => use(fakeCommitGraph(shas)) };
  },
};

describe.each(Object.entries(adapters))('Git and Worktrees: %s', (_, create) => {
  it('lists a range with its files, and takes only hashes', async () => {
    const { shas, git } = create();
    expect(await git.commitsBetween(shas[0], shas[2])).toMatchObject([CHANGES[1], { sha: shas[2], ...CHANGES[2] }]);
    expect(await git.commitsBetween('--all', shas[2])).toBeUndefined();
    expect(await git.commitsBetween('0'.repeat(40), shas[2])).toBeUndefined();
  });

  it('reads the head and the remote, and knows nothing outside a repository', async () => {
    const { shas, git, outside } = create();
    expect([await git.state(), await git.remoteUrl()]).toEqual([{ commit: shas[4], branch: 'main' }, REMOTE]);
    expect([await outside.state(), await outside.remoteUrl()]).toEqual([undefined, undefined]);
  });

  it('offers first the commit that halves the suspects', () => {
    const { shas, withGraph } = create();
    return withGraph(async (graph) => {
      const suspects = await graph.suspects(shas[4], [shas[0]]);
      expect([suspects[0], suspects.toSorted()]).toEqual([shas[2], shas.slice(1).sort()]);
      expect(await graph.ancestors(shas[3], 2)).toEqual([shas[2], shas[1]]);
      expect([await graph.parents(shas[1]), await graph.parents(shas[0])]).toEqual([[shas[0]], []]);
    });
  });
});

it('checks a commit out apart from the checkout, and cleans up after a failure', async () => {
  const { dir, shas } = repository();
  const before = readdirSync(dir);
  let tree;
  const failing = withWorktree(dir, async (worktree) => {
    tree = worktree.dir;
    await worktree.checkOut(shas[1]);
    throw new Error(`${worktree.has('a')} ${worktree.has('c')}`);
  });
  await expect(failing).rejects.toThrow('true false');
  expect([existsSync(tree), readdirSync(dir), git(dir, 'rev-parse', 'HEAD')]).toEqual([false, before, shas[4]]);
});
