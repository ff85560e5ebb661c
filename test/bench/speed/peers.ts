import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { timeProcess } from './measure.js';

const VERSIONS = {
  'test-results-parser': '0.4.6',
  junit2json: '4.0.0',
  allure: '3.18',
  '@djankies/vitest-mcp': '0.5.1',
};

/** Outside the checkout, so that the peers never become whyred's dependencies. */
const HOME = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'whyred-bench');
const installed = (path) => join(HOME, 'node_modules', path);

export const VITEST_MCP = installed('@djankies/vitest-mcp/dist/index.js');

/** Each parses one file at a time and keeps nothing, which is their fastest use. They print the tests seen. */
const PARSERS = {
  'test-results-parser': `import peer from 'test-results-parser';
    const count = (file) => peer.parse({ type: 'junit', files: [file] }).suites.reduce((n, s) => n + s.cases.length, 0);`,
  junit2json: `import { parse } from 'junit2json';
    const count = async (file) =>
      (await parse(readFileSync(file, 'utf8'))).testsuite.reduce((n, s) => n + s.testcase.length, 0);`,
};

export function installPeers() {
  const manifest = JSON.stringify({ private: true, dependencies: VERSIONS });
  const receipt = join(HOME, 'installed.json');
  if (existsSync(receipt) && readFileSync(receipt, 'utf8') === manifest) return;
  console.error(`Installing the peers in ${HOME}`);
  mkdirSync(HOME, { recursive: true });
  writeFileSync(join(HOME, 'package.json'), manifest);
  execFileSync('npm', ['install', '--prefix', HOME, '--ignore-scripts', '--no-audit', '--no-fund'], {
    stdio: ['ignore', 2, 2],
  });
  writeFileSync(receipt, manifest);
}

export const PARSER_NAMES = Object.keys(PARSERS);

export function parseWith(peer: string, folder: string) {
  const script = `import { readdirSync, readFileSync } from 'node:fs';
    ${PARSERS[peer]}
    let tests = 0;
    for (const name of readdirSync(process.argv[1])) tests += await count(process.argv[1] + '/' + name);
    console.log(tests);`;
  const measured = timeProcess(['--input-type=module', '--eval', script, folder], HOME);
  if (!(Number(measured.stdout) > 0)) throw new Error(`${peer} saw no tests`);
  return measured;
}

export function allureHistory(folder: string, historyFile: string) {
  return timeProcess([installed('allure/cli.js'), 'history', folder, '--history-path', historyFile], HOME);
}

/** Repeats Allure's own entry for one run, since building a history run by run would take it many minutes. */
export function seedAllureHistory(folder: string, historyFile: string, runs: number) {
  allureHistory(folder, historyFile);
  const entry = JSON.parse(readFileSync(historyFile, 'utf8'));
  for (let n = 1; n < runs; n++) {
    appendFileSync(
      historyFile,
      `${JSON.stringify({ ...entry, uuid: randomUUID(), timestamp: entry.timestamp + n })}\n`,
    );
  }
}

export function allureGenerate(folder: string, output: string) {
  return timeProcess([installed('allure/cli.js'), 'generate', folder, '--output', output], HOME);
}
