import { join } from 'node:path';
import { createGit } from '../../src/adapters/driven/git/git.js';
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

it('lists a range with its files, and takes only hashes', async () => {
  const dir = scratch();
  const [first, , last] = [
    commit(dir, { a: '' }),
    commit(dir, { 'ü b': '' }, 'Second'),
    commit(dir, { c: '', d: '' }, 'Third'),
  ];
  const { commitsBetween } = createGit(dir);
  expect(await commitsBetween(first, last)).toMatchObject([
    { subject: 'Second', files: ['ü b'] },
    { sha: last, files: ['c', 'd'] },
  ]);
  expect(await commitsBetween('--all', last)).toBeUndefined();
  expect(await commitsBetween('0'.repeat(40), last)).toBeUndefined();
});

it('reads the remote, and knows nothing outside a repository', async () => {
  const dir = scratch();
  expect(await createGit(dir).state()).toBeUndefined();
  commit(dir);
  git(dir, 'remote', 'add', 'fork', 'git@example.com:me/shop.git');
  git(dir, 'remote', 'add', 'origin', 'git@example.com:team/shop.git');
  expect(await createGit(dir).remoteUrl()).toBe('git@example.com:team/shop.git');
});
