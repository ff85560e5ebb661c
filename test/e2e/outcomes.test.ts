import { join } from 'node:path';
import { junitXml } from '../support/junit-xml.js';
import { isAlive, pidIn } from '../support/runners.js';
import { scratch } from '../support/scratch.js';
import { cli } from '../support/whyred.js';

const GREEN = junitXml({ pays: true, ships: true });

/** A suite that writes its reports into out/. */
function project(command, files = {}, more = {}) {
  const suites = [{ name: 'web', command: `mkdir -p out; ${command}`, junitReport: 'out', ...more }];
  return scratch({ 'whyred.config.json': { suites }, green: GREEN, ...files });
}

it.each([
  ['an old report left on disk', 'true', { 'out/a.xml': GREEN }, 'damaged', /stale/],
  ['a crash before any report', 'kill -SEGV $$', {}, 'crashed', /SIGSEGV/],
  ['no test', 'cp next out/a.xml', { next: junitXml({}) }, 'empty', /no test/],
  ['only skips', 'cp next out/a.xml', { next: junitXml({ pays: null }) }, 'empty', /no test/],
  ['truncated XML', 'cp next out/a.xml', { next: GREEN.slice(0, -12) }, 'damaged', /cut off/],
  ['an error page', 'cp next out/a.xml', { next: '<html><body>502</body></html>' }, 'damaged', /HTML/],
  ['a red exit beside a green report', 'cp green out/a.xml; exit 3', {}, 'failed', /code 3/],
  ['one damaged file among others', 'cp green out/a.xml; : > out/b.xml', {}, 'damaged', /2 passed.*b\.xml/],
])('never passes %s', async (_, command, files, outcome, reason) => {
  const dir = project(command, files);
  const { code, json } = await cli(dir, ['run', '--json']);
  expect([code, json.outcome, json.summary]).toEqual([1, outcome, expect.stringMatching(reason)]);
  expect((await cli(dir, ['show', '--json'])).json.outcome).toBe(outcome);
});

it('ends the whole process tree at a time-out, whatever the report says', async () => {
  const dir = project(`cp green out/a.xml; setsid sh -c 'echo $$ > pid; exec sleep 100' & sleep 100`);
  const { json } = await cli(dir, ['run', '--timeout-seconds', '2', '--json']);
  expect(json.outcome).toBe('timed-out');
  expect(isAlive(await pidIn(join(dir, 'pid')))).toBe(false);
});

it('passes a filter as one value, and keeps the full run as the latest', async () => {
  const script = `const fs = require('fs'); fs.writeFileSync('out/a.xml', fs.readFileSync(process.argv[2] ? 'green' : 'red'));
    console.log(JSON.stringify(process.argv.slice(2)));`;
  const dir = project(
    'node suite.cjs',
    { 'suite.cjs': script, red: junitXml({ pays: 'no' }) },
    { grepFlag: '--grep=' },
  );
  await cli(dir, ['run']);
  const filter = `a b; $(c) "d'`;
  const { json } = await cli(dir, ['run', '--filter', filter, '--max-output-length', '99', '--json']);
  expect([json.outcome, JSON.parse(json.output)]).toEqual(['passed', [`--grep=${filter}`]]);
  expect((await cli(dir, ['show', '--json'])).json.outcome).toBe('failed');
  expect((await cli(dir, ['run', '--filter=--help'])).code).toBe(2);
});

it('names a missing folder or an unknown suite', async () => {
  const dir = project('true', {}, { cwd: 'gone' });
  expect(await cli(dir, ['run'])).toMatchObject({ code: 2, stderr: expect.stringMatching(/gone.*does not exist/) });
  expect(await cli(dir, ['run', 'wbe'])).toMatchObject({ code: 2, stderr: expect.stringContaining('web') });
});

it("keeps whyred's credentials from a suite, unless they are passed", async () => {
  const dir = project('echo "[${JIRA_API_TOKEN:+jira}${ZEPHYR_API_TOKEN:+zephyr}]"');
  const env = { JIRA_API_TOKEN: 'one-secret', ZEPHYR_API_TOKEN: 'other-secret', WHYRED_PASS_ENV: 'ZEPHYR_API_TOKEN' };
  expect((await cli(dir, ['run', '--json'], { env })).json.output).toBe('[zephyr]');
});
