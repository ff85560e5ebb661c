// npm run bench:runner -- [--rounds 5]
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { RUNNER_MODULES } from '../support/browser.js';
import buildOnce from '../support/build-once.mjs';
import { cleanEnv, mcp } from '../support/whyred.js';
import { ask, printTable, race, shown, timeCli, timed } from './speed/measure.js';

const MOST_ADDED = 0.1;
const TESTS = 20;

/** `waitMs` brings each suite, with its runner's start, to about two seconds. */
const script = (head, test, waitMs) => `${head}
  for (let n = 0; n < ${TESTS}; n++) ${test}('case ' + n, () => new Promise((resolve) => setTimeout(resolve, ${waitMs})));`;

const SUITES = {
  pytest: [
    '/usr/bin/python3 -m pytest',
    'test_shop.py',
    `import time, pytest\n@pytest.mark.parametrize("n", range(${TESTS}))\ndef test_case(n): time.sleep(0.085)\n`,
  ],
  playwright: ['playwright test', 'shop.spec.js', script("const { test } = require('@playwright/test');", 'test', 45)],
  jest: ['jest', 'shop.test.js', script('', 'it', 70)],
  vitest: ['vitest run', 'shop.test.mjs', script("import { it } from 'vitest';", 'it', 70)],
  mocha: ['mocha shop.test.js', 'shop.test.js', script('', 'it', 90)],
  'node-test': ['node --test', 'shop.test.js', script("const { it } = require('node:test');", 'it', 90)],
};

const rounds = Number(parseArgs({ options: { rounds: { type: 'string', default: '5' } } }).values.rounds);
buildOnce();
const root = mkdtempSync(join(tmpdir(), 'whyred-bench-'));
const rows = [];
try {
  for (const [runner, [command, file, source]] of Object.entries(SUITES)) {
    const cwd = join(root, runner);
    mkdirSync(cwd);
    const config = JSON.stringify({ suites: [{ name: 'shop', runner, command }] });
    for (const [name, text] of Object.entries({ [file]: source, 'package.json': '{}', 'whyred.config.json': config }))
      writeFileSync(join(cwd, name), text);
    symlinkSync(RUNNER_MODULES, join(cwd, 'node_modules'));
    const identity = '-c user.name=Bench -c user.email=bench@example.com';
    spawnSync(`git init && git add -A && git ${identity} commit -m Start`, { cwd, shell: true });

    const server = await mcp(cwd);
    const passing = ({ totals }) => {
      if (totals.passed !== TESTS) throw new Error(`${runner} passed ${totals.passed} tests`);
    };
    passing(await ask(server, 'run_tests'));
    const env = cleanEnv({ PATH: `${RUNNER_MODULES}/.bin:${process.env.PATH}` });
    const { alone, viaMcp, viaCli } = await race(rounds, {
      alone: () => timed(() => spawnSync(command, { cwd, env, shell: true })),
      viaMcp: () => timed(async () => passing(await ask(server, 'run_tests'))),
      viaCli: () => timeCli(cwd, ['run']).ms,
    });
    await server.close();
    const added = (ms) => `${((ms / alone - 1) * 100).toFixed(1)}%`;
    rows.push([runner, shown(alone), added(viaMcp), added(viaCli)]);
    if (viaMcp / alone - 1 > MOST_ADDED) process.exitCode = 1;
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}
printTable(['Runner', 'Alone', 'Added through MCP', 'Added by the CLI'], rows);
