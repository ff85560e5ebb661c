import { relative } from 'node:path';
import { projectDetector } from '../../src/adapters/driven/runners/detector.js';
import { scratch } from '../support/scratch.js';

const uses = (...names) => ({ devDependencies: Object.fromEntries(names.map((name) => [name, '*'])) });

/** "folder: command" for each suite. */
async function detected(files) {
  const root = scratch({ '.git/HEAD': '', ...files });
  return (await projectDetector.detect(root)).flatMap(({ dir, frameworks, fault }) =>
    fault ? 'fault' : frameworks.map(({ runner, command }) => `${relative(root, dir)} ${runner}: ${command}`.trim()),
  );
}

it.each([
  ['a dependency', { 'package.json': uses('jest') }, ['jest: npx jest']],
  ['a config file', { 'package.json': {}, 'vitest.config.ts': '' }, ['vitest: npx vitest run']],
  [
    'a script, with Yarn',
    { 'package.json': { scripts: { test: 'mocha spec' } }, 'yarn.lock': '' },
    ['mocha: yarn test'],
  ],
  ['a manifest with a BOM', { 'package.json': '\ufeff{"scripts":{"test":"node --test"}}' }, ['node-test: npm test']],
  [
    'two runners, passing over scripts for people',
    { 'package.json': { scripts: { 'e2e:ui': 'playwright test --ui', e2e: 'playwright test', test: 'jest' } } },
    ['jest: npm test', 'playwright: npm run e2e'],
  ],
  ['WebdriverIO, not its Mocha', { 'package.json': uses('@wdio/cli', 'mocha') }, ['wdio: npx wdio run']],
  ['a virtualenv', { 'tests/test_a.py': '', '.venv/bin/python': '' }, ['pytest: .venv/bin/python -m pytest']],
  ['Poetry', { 'pyproject.toml': '[tool.pytest.ini_options]', 'poetry.lock': '' }, ['pytest: poetry run pytest']],
  ['Maven once, with its wrapper', { 'pom.xml': '', mvnw: '', 'core/pom.xml': '' }, ['maven: ./mvnw test']],
  [
    'the members of a pnpm workspace',
    {
      'package.json': uses('vitest'),
      'pnpm-lock.yaml': '',
      'pnpm-workspace.yaml': 'packages: [packages/*]',
      'packages/cart/package.json': { scripts: { test: 'vitest' } },
      'packages/docs/package.json': {},
    },
    ['packages/cart vitest: pnpm test'],
  ],
  [
    'a broken manifest beside a sound one',
    { 'a/package.json': '{', 'b/package.json': uses('jest') },
    ['fault', 'b jest: npx jest'],
  ],
  ['nothing', { 'main.go': '' }, []],
])('detects %s', async (_, files, suites) => {
  expect(await detected(files)).toEqual(suites);
});

it.each([
  ['npm test', 'jest'],
  ['npm run all', 'command'],
  ['docker run app pytest', 'command'],
  ['python -m pytest -q', 'pytest'],
])('drives "%s" as %s', async (command, runner) => {
  const dir = scratch({ 'package.json': { scripts: { test: 'jest --ci', all: 'jest && playwright test' } } });
  expect(await projectDetector.runnerOf(command, dir)).toBe(runner);
});
