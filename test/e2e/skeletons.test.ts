import { spawnSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { RUNNER_MODULES } from '../support/browser.js';
import { describeWith } from '../support/needs.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { cli, mcp } from '../support/whyred.js';

const AWKWARD = [
  `it's "quoted" \`\${process.exit(3)}\` """ ''' */ \\`,
  'two\nlines\r\n\u2028 and a \0 %s $1 \\N{x}',
  '購入 🛒 \ud83d',
  '// @vitest-environment nowhere\n//# sourceMappingURL=data:application/json;base64,!',
  'vi.mock("nothing"); import.meta.vitest; @tag',
  '3 class',
  'handles empty and boundary values!',
];
const PYTHON = '/usr/bin/python3';
const hasRunners = existsSync(RUNNER_MODULES) && spawnSync(PYTHON, ['-c', 'import pytest']).status === 0;

describeWith('pytest with test/runners', hasRunners)('skeletons', () => {
  it.each([
    ['jest', ['.test.js', '.test.cjs', '.test.ts']],
    ['vitest', ['.test.js', '.test.cjs', '.test.ts', '.test.mjs']],
    ['mocha', ['.js', '.cjs', '.mjs']],
    ['playwright', ['.spec.js', '.spec.cjs', '.spec.ts', '.spec.mjs']],
    ['pytest', ['.py']],
  ])(
    'load in %s with every case to do, whatever the texts hold',
    async (framework, endings) => {
      const command = framework === 'pytest' ? `${PYTHON} -m pytest` : undefined;
      const root = scratch({
        'package.json': {},
        'whyred.config.json': { suites: [{ name: 'all', runner: framework, command }] },
      });
      symlinkSync(RUNNER_MODULES, join(root, 'node_modules'));
      const server = await mcp(root);
      try {
        for (const [i, text] of AWKWARD.entries()) {
          const testFilePath = `test/test_${i}${endings[i % endings.length]}`;
          const input = { testFilePath, framework, subjectName: text, description: text };
          writeFiles(root, { [testFilePath]: (await server.call('generate_test_skeleton', input)).data.content });
        }
      } finally {
        await server.close();
      }
      const { json } = await cli(root, ['run', '--json']);
      const cases = 4 * AWKWARD.length;
      expect(json).toMatchObject({ outcome: 'empty', totals: { tests: cases, skipped: cases } });
    },
    120_000,
  );
});

describe('choosing the framework', () => {
  const root = scratch({
    'package.json': { workspaces: ['packages/*'], scripts: { test: 'vitest' } },
    'whyred.config.json': { suites: [{ name: 'all', command: 'make test', junitReport: 'out.xml' }] },
    'playwright.config.ts': '',
    'packages/old/package.json': { devDependencies: { mocha: '*' } },
  });

  it.each([
    ['src/cart.test.ts', 'vitest'],
    ['e2e/cart.spec.ts', 'playwright'],
    ['packages/old/test/cart.js', 'mocha'],
    ['tests/test_cart.py', 'pytest'],
  ])('gives %s to %s', async (path, framework) => {
    expect((await cli(root, ['skeleton', path, 'Cart', '--json'])).json.framework).toBe(framework);
  });

  it('prints the file alone, and refuses a path that the runner would not load', async () => {
    expect((await cli(root, ['skeleton', 'a.test.ts', 'Cart'])).stdout).toMatch(/^import .*\}\);\n$/s);
    expect(await cli(root, ['skeleton', 'a.py', 'Cart', '--framework', 'jest'])).toMatchObject({ code: 2, stdout: '' });
  });
});
