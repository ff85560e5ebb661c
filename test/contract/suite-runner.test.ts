import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createWorkspace } from '../../src/adapters/driven/files/workspace.js';
import { reportReader } from '../../src/adapters/driven/formats/report-reader.js';
import { createProcessRunner } from '../../src/adapters/driven/runners/process-runner.js';
import { recordOf } from '../../src/application/suites/running/record-run.js';
import { assembleRun } from '../../src/domain/assemble-run.js';
import { numberedAsIn } from '../../src/domain/namesakes.js';
import { fakeSuiteRunner } from '../fakes/suite-runner.js';
import { startWebDriver } from '../fakes/webdriver-server.js';
import { ODD_NAMES, PROJECTS } from '../fixtures/runner-projects.js';
import { RUNNER_MODULES } from '../support/browser.js';
import { testCall } from '../support/call.js';
import { describeWith } from '../support/needs.js';
import { isAlive, pidIn, withPackages } from '../support/runners.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { cleanEnv } from '../support/whyred.js';

const assetsDir = fileURLToPath(new URL('../../src/assets', import.meta.url));
const unmasked = (text) => text;
const idsOf = (results) => results.map(({ id }) => id).sort();

function fakeCases() {
  const test = (name, more = {}) => ({
    classname: 'cart',
    file: 'cart',
    group: 'cart',
    name,
    status: 'passed',
    durationMs: 1,
    ...more,
  });
  return [
    ...['adds', ...ODD_NAMES].map((name) => test(name)),
    test('breaks', { status: 'failed', error: { message: 'boom' } }),
    test('skips', { status: 'skipped' }),
    ...['adds', 'elsewhere'].map((name) => test(name, { classname: 'other', file: 'other' })),
  ];
}

const FAKE = {
  present: true,
  fake: true,
  files: {},
  suite: () => ({ runner: 'jest' }),
  lacks: ['retries', 'attachments', 'processes'],
};

let webdriver;
beforeAll(async () => (webdriver = await startWebDriver()));
afterAll(() => webdriver.close());

for (const [title, project] of Object.entries({ 'the fake': FAKE, ...PROJECTS })) {
  const itWith = (ability) => (project.lacks?.includes(ability) ? () => {} : it);

  describeWith(title, project.present)(`SuiteRunner: ${title}`, () => {
    let dir, suite, runner, whole, fromCi;
    const named = (name, results = whole.results) => results.filter((test) => test.name.endsWith(name));

    async function run(request = {}, work = testCall()) {
      const execution = await runner.run(suite, { cwd: dir, timeoutMs: 110_000, ...request }, work);
      const { run, results } = recordOf(suite, {}, execution, unmasked, work);
      const numbered = numberedAsIn(whole?.results ?? [], results);
      return { ...run, results: numbered, output: execution.output, updates: work.updates };
    }

    /** A shell in the project, as CI or a person would have it. */
    async function shell(line) {
      const env = cleanEnv({ ...suite.env, PATH: `${RUNNER_MODULES}/.bin:${process.env.PATH}` });
      return (await once(spawn(line, { shell: true, cwd: dir, env, stdio: 'ignore' }), 'exit'))[0];
    }

    beforeAll(async () => {
      dir = withPackages(project.files);
      suite = { name: 'shop', cwd: dir, ...project.suite(webdriver.url) };
      runner = project.fake
        ? fakeSuiteRunner(fakeCases())
        : createProcessRunner({ reader: reportReader, workspace: createWorkspace(dir), env: cleanEnv(), assetsDir });
      whole = await run();
      if (project.fake) return;
      if (project.ci) await shell(suite.command);
      const reports = [];
      for (const file of await reportReader.find(join(dir, project.ci ?? 'ci.xml')))
        reports.push(...(await reportReader.read(file)).reports);
      fromCi = assembleRun({}, reportReader.combine(reports), unmasked).results;
    });

    it('runs every test, past the first failure, and says how each went', () => {
      expect(whole).toMatchObject({ outcome: 'failed', problems: [], totals: { failed: 1, skipped: 1 } });
      expect(named('breaks')[0].error.message).toContain('boom');
      expect(named('adds').map(({ status }) => status)).toEqual(['passed', 'passed']);
      expect(whole.updates.at(-1).done).toBeGreaterThan(4);
    });

    itWith('retries')('keeps the attempts of a retried test', () => {
      const [{ status, attempts }] = named('wobbles');
      expect([status, ...attempts.map((each) => each.status)]).toEqual(['flaky', 'failed', 'passed']);
    });

    itWith('processes')(
      "leaves the project's files alone and its reporter at work, and gives the ids that CI gives",
      () => {
        for (const [name, content] of Object.entries(project.files)) {
          const text = readFileSync(join(dir, name), 'utf8');
          expect(typeof content === 'string' ? text : JSON.parse(text)).toEqual(content);
        }
        expect(idsOf(whole.results)).toEqual(idsOf(fromCi));
      },
    );

    it('selects exactly, whatever the names hold, and tells namesakes apart', async () => {
      const odd = whole.results.filter(({ name }) => !/adds|breaks|skips|wobbles|hangs|elsewhere/.test(name));
      const tests = [...odd.filter((_, i) => i % 2 === 0), ...named('wobbles')];
      expect(idsOf((await run({ tests })).results)).toEqual(idsOf(tests));
      const second = named('adds').slice(1);
      const ran = await run({ tests: second });
      expect([ran.outcome, idsOf(ran.results)]).toEqual(['passed', idsOf(second)]);
      expect(existsSync(join(dir, 'hacked'))).toBe(false);
    });

    itWith('processes')('selects tests that only CI has reported', async () => {
      const tests = fromCi.filter(({ name }) => /breaks|elsewhere|5\.00|5 00|quoted.*d\]?$/.test(name));
      expect(idsOf((await run({ tests })).results)).toEqual(idsOf(tests));
    });

    itWith('attachments')('keeps attachments past later runs', () => {
      const contents = named('breaks')[0].attachments.map(({ path }) => readFileSync(path, 'utf8'));
      expect(contents).toContain('png');
    });

    it('runs the whole file of a test', async () => {
      const { results } = await run({ filesOf: named('elsewhere') });
      expect([...named('adds', results), ...named('elsewhere', results)]).toHaveLength(2);
      expect(named('breaks', results)).toEqual([]);
    });

    it('finds the run empty when a selected test does not exist', async () => {
      const gone = JSON.parse(JSON.stringify(named('elsewhere')).replaceAll('elsewhere', 'removed'));
      expect(await run({ tests: gone })).toMatchObject({ outcome: 'empty', results: [] });
    });

    it('filters by part of a name', async () => {
      expect(idsOf((await run({ filter: 'sewher' })).results)).toEqual(idsOf(named('elsewhere')));
    });

    itWith('odd names')('takes a filter as text, never as an option or a pattern', async () => {
      const { outcome, totals } = await run({ filter: '--version' });
      expect([outcome, totals.tests]).toEqual(['passed', 2]);
      expect((await run({ filter: '$5.00 (NET' })).totals).toMatchObject({ tests: 1, passed: 1 });
    });

    itWith('processes')('gives the same ids in another checkout', async () => {
      const outer = scratch();
      symlinkSync(RUNNER_MODULES, join(outer, 'node_modules'));
      writeFiles(join(outer, 'tree'), project.files);
      const { results } = await run({ cwd: join(outer, 'tree'), tests: named('breaks') });
      expect(results).toMatchObject([{ id: named('breaks')[0].id, status: 'failed' }]);
    });

    itWith('processes')('gives a line that a person can run to see the failure', async () => {
      rmSync(join(dir, 'shot.png'), { force: true });
      expect(await shell(await runner.commandLine(suite, named('elsewhere')[0]))).toBe(0);
      expect(await shell(await runner.commandLine(suite, named('breaks')[0]))).toBe(1);
      expect(existsSync(join(dir, 'shot.png'))).toBe(suite.runner !== 'maven');
    });

    it('is cancelled, and leaves no process alive', async () => {
      const stop = new AbortController();
      const HANG = join(dir, 'hang.pid');
      const running = run({ env: { HANG } }, testCall({ signal: stop.signal }));
      const pid = await pidIn(HANG);
      stop.abort();
      expect((await running).outcome).toBe('cancelled');
      expect(isAlive(pid)).toBe(false);
    });

    it('takes two runs in turn, and passes its check', async () => {
      const steps = [];
      const task = async () => {
        steps.push('start');
        await new Promise((resolve) => setTimeout(resolve, 30));
        steps.push('end');
      };
      await Promise.all([1, 2].map(() => runner.inTurn(suite, dir, testCall(), task)));
      expect(steps).toEqual(['start', 'end', 'start', 'end']);
      expect(await runner.check(suite, testCall().signal)).toMatchObject({ status: 'ok' });
    });
  });
}
