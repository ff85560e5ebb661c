import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createWorkspace } from '../../src/adapters/driven/files/workspace.js';
import { scratch } from '../support/scratch.js';

it('contains its own paths and named folders, but not what a link leads out to', () => {
  const [root, named, outside] = [scratch({ 'a/b.xml': '' }), scratch(), scratch({ 'c.xml': '' })];
  symlinkSync(outside, join(root, 'link'));
  symlinkSync(join(outside, 'absent'), join(root, 'dangling'));
  const { contains } = createWorkspace(root, [named]);
  expect(['a/b.xml', 'new/file', '..odd', join(named, 'x')].map(contains)).toEqual([true, true, true, true]);
  expect(['..', 'link/c.xml', 'link/new', 'dangling', `${root}-sibling`].filter(contains)).toEqual([]);
});

it('writes output into a state folder that git ignores, and nowhere else', async () => {
  const root = scratch();
  const workspace = createWorkspace(root);
  expect(readFileSync(await workspace.writeOutput('page.html', 'x'), 'utf8')).toBe('x');
  expect(readFileSync(join(root, '.whyred/.gitignore'), 'utf8')).toBe('*\n');
  for (const name of ['../page.html', '/page.html', 'a\\b.html', '..', '']) {
    await expect(workspace.writeOutput(name, 'x')).rejects.toThrow('not a plain file name');
  }
});

it('refuses a state folder that links out of the workspace', async () => {
  const root = scratch();
  symlinkSync(scratch(), join(root, '.whyred'));
  await expect(createWorkspace(root).writeOutput('page.html', 'x')).rejects.toThrow('outside the workspace');
});
