import { appendFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mcp } from '../../support/whyred.js';
import { plant } from '../plant-history.js';
import { ask, printTable, race, shown, timeCli, timed } from './measure.js';
import { askers } from './questions.js';

const MOST_MB = 400;
/** Ten times the input may take ten times as long, and a little more for noise. */
const MOST_GROWTH = 12;
const REPORTS = ['--reports', 'reports'];

const testCase = (n, body = '') =>
  `<testcase classname="shop.area${Math.floor(n / 25)}.Spec" name="handles case ${n}" time="0.${n % 997}">${body}</testcase>\n`;

/** Two hundred kinds of failure, each with changing numbers and a stack of usual depth. */
function failure(n) {
  const subject = (n % 200).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
  const frames = Array.from({ length: 14 }, (_, i) => `    at step (node_modules/runner/lib/part${i}.js:${i + 9}:7)`);
  const stack = [`    at ${subject}Total (src/${subject}.ts:${n % 200}:3)`, ...frames].join('\n');
  return `<failure type="AssertionError" message="${subject}Total: expected ${n} but got ${n * 7}">${stack}</failure>`;
}

function writeSuite(path, count, bodyOf = (_n) => '', first = 0) {
  writeFileSync(path, '<testsuite name="shop">\n');
  for (let start = 0; start < count; start += 500) {
    const numbers = Array.from({ length: Math.min(500, count - start) }, (_, i) => first + start + i);
    appendFileSync(path, numbers.map((n) => testCase(n, bodyOf(n))).join(''));
  }
  appendFileSync(path, '</testsuite>\n');
}

const OUTPUT = `<system-out>${'INFO GET /cart/items answered 200 in 12 ms, cache warm, 31 rows read\n'.repeat(1_450)}</system-out>`;

/** Each writes its reports at a size of 1 or 10. The first is also asked the later questions. */
const CASES = {
  '1,000 runs of 5,000 tests': (dir, size, seed) => plant(join(dir, '..'), { runs: 100 * size, tests: 5_000, seed }),
  'One run of 500,000 tests': (dir, size) =>
    writeSuite(join(dir, 'all.xml'), 50_000 * size, (n) => (n % 5_000 ? '' : failure(n))),
  '20,000 small files': (dir, size) => {
    for (let n = 0; n < 2_000 * size; n++)
      writeSuite(join(dir, `TEST-${n}.xml`), 5, (n) => (n % 5_000 ? '' : failure(n)), n * 5);
  },
  '20,000 failures in one run': (dir, size) => writeSuite(join(dir, 'all.xml'), 2_000 * size, failure),
  'A 500 MB report, mostly output': (dir, size) =>
    writeSuite(join(dir, 'all.xml'), 500 * size, (n) => (n % 100 ? '' : failure(n)) + OUTPUT),
};

/** Prints the tables, and returns whether time and memory stayed within bounds. */
export async function atScale(root: string, { seed }) {
  const workspace = join(root, 'large');
  const rows = [];
  const asked = [];
  let longestPause;
  for (const [name, write] of Object.entries(CASES)) {
    const taken = [];
    for (const size of [1, 10]) {
      mkdirSync(join(workspace, 'reports'), { recursive: true });
      const truth = write(join(workspace, 'reports'), size, seed);
      taken.push(timeCli(workspace, ['triage', ...REPORTS], { memory: true }));
      const history = truth && { lastBuild: 1000 + 100 * size, testIds: truth.flaky };
      if (history) asked.push(await laterQuestions(workspace, history));
      if (history && size === 10) {
        longestPause = await pauseWhileImporting(workspace);
        // Each question looks at every report file, which tells nothing about the history's own length.
        const names = readdirSync(join(workspace, 'reports')).sort();
        for (const name of names.slice(0, -100)) rmSync(join(workspace, 'reports', name));
        asked.push(await laterQuestions(workspace, history));
      }
      rmSync(workspace, { recursive: true });
    }
    rows.push({ name, small: taken[0].ms, ...taken[1] });
  }
  printTable(
    ['First triage of', 'At a tenth', 'Time', 'Growth', 'Peak memory'],
    rows.map(({ name, small, ms, peakMb }) => [
      name,
      shown(small),
      shown(ms),
      `${(ms / small).toFixed(1)}×`,
      `${Math.round(peakMb)} MB`,
    ]),
  );
  printTable(
    ['Later question', 'After 100 runs', 'After 1,000 runs', 'With only 100 of their files left'],
    Object.keys(asked[0]).map((tool) => [tool, ...asked.map((times) => shown(times[tool]))]),
  );
  console.log(`\nThe longest wait for a ping while the server imported 1,000 runs: ${shown(longestPause)}.`);
  return rows.every(({ small, ms, peakMb }) => ms / small <= MOST_GROWTH && peakMb < MOST_MB);
}

async function laterQuestions(workspace, history) {
  const server = await mcp(workspace, { args: REPORTS });
  await ask(server, 'triage');
  const times = await race(15, askers(server, history));
  await server.close();
  return times;
}

async function pauseWhileImporting(workspace) {
  rmSync(join(workspace, '.whyred'), { recursive: true });
  const server = await mcp(workspace, { args: REPORTS, env: { WHYRED_JOB_AFTER_SECONDS: '600' } });
  let importing = true;
  const triage = ask(server, 'triage').finally(() => (importing = false));
  let longest = 0;
  while (importing) {
    longest = Math.max(longest, await timed(() => server.client.ping()));
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  await triage;
  await server.close();
  return longest;
}
