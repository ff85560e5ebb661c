import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { readJsonReport } from '../../src/adapters/driven/formats/report-reader.js';
import { readConsole } from '../../src/domain/console/read-console.js';
import { baseId } from '../../src/domain/test-case.js';
import { formatFixture } from '../support/reading.js';

const logOf = (runner) => readFileSync(formatFixture(`logs/${runner}.log`), 'utf8');
const TOTALS = {
  jest: { tests: 7, passed: 3, failed: 2, skipped: 2, flaky: 0 },
  vitest: { tests: 7, passed: 3, failed: 2, skipped: 2, flaky: 0 },
  mocha: { tests: 6, passed: 2, failed: 3, skipped: 1, flaky: 0 },
  playwright: { tests: 5, passed: 2, failed: 2, skipped: 1, flaky: 1 },
  pytest: { tests: 10, passed: 3, failed: 5, skipped: 2, flaky: 0 },
};
const DRESSINGS = {
  'colour and CRLF': (line) => `\u001b[31m${line}\u001b[0m\r`,
  GitHub: (line) => `2026-03-01T10:00:00.1234567Z ${line}`,
  'gh run view': (line) => `unit\tRun npm test\t2026-03-01T10:00:00.1234567Z ${line}`,
  GitLab: (line) => `2026-03-01T10:00:00.123456Z 01O ${line}`,
  Jenkins: (line) => `[2026-03-01T10:00:00.123Z] ${line}`,
  'Jenkins console': (line) => `10:00:00  ${line}`,
  Compose: (line) => `tests-1  | ${line}`,
  Turborepo: (line) => `@shop/web:test: ${line}`,
};

describe.each(Object.entries(TOTALS))('%s', (framework, totals) => {
  const log = logOf(framework);

  it('reads the same with bare carriage returns for line ends', () => {
    expect(readConsole(log.replace(/\r?\n/g, '\r'))).toEqual(readConsole(log));
  });

  it('gives totals, and each failure with its file and message', () => {
    const read = readConsole(log);
    expect(read).toMatchObject({ framework, totals, outcome: 'failed', complete: true });
    expect(read.failures.filter(({ status }) => status === 'failed')).toHaveLength(totals.failed);
    expect(read.failures.find(({ name }) => name.endsWith('empties'))).toMatchObject({
      file: expect.stringMatching(/cart\./),
      error: { message: 'TypeError: cart is undefined' },
    });
  });

  it.each(Object.entries(DRESSINGS))('reads the same through %s', (_, dress) => {
    expect(readConsole(log.split('\n').map(dress).join('\n'))).toEqual(readConsole(log));
  });

  it('passes no truncation', () => {
    for (let length = 0; length < log.length; length += 3)
      expect([length, readConsole(log.slice(0, length))?.outcome]).not.toEqual([length, 'passed']);
  });
});

it.each(['jest', 'vitest', 'mocha', 'playwright'])('gives the ids of the report: %s', async (runner) => {
  const { cases } = await readJsonReport(formatFixture(`reports/${runner}.json`), { root: '/project' });
  const failing = cases.filter(({ status }) => status === 'failed').map(baseId);
  expect(readConsole(logOf(runner)).failures.map(baseId)).toEqual(expect.arrayContaining(failing));
});

it('adds up the runners and runs of one job', () => {
  const { framework, totals } = readConsole(['jest', 'jest', 'pytest'].map(logOf).join('\n'));
  expect([framework, totals.failed]).toEqual(['jest, pytest', 9]);
});

it('counts once the failures that Jest repeats before its summary', () => {
  const failure = 'FAIL web a.test.js (5.1 s)\n  ● pays\n\n    no\n';
  expect(
    readConsole(`${failure}Summary of all failing tests\n${failure}Tests:       1 failed, 1 total`).failures,
  ).toMatchObject([{ file: 'a.test.js' }]);
});

it('gives a shared error to each test that Vitest lists above it', () => {
  const { failures } = readConsole(' FAIL  |web| a.test.ts > x\n FAIL  |web| a.test.ts > y\nError: no\n');
  expect(failures.map(({ error }) => error.message)).toEqual(['Error: no', 'Error: no']);
});

it.each([
  ['jest', 'FAIL web my app/a.test.js\n  ● x\n\n    no\n      at x (my app/a.test.js:1:1)', 'my app/a.test.js', 'x'],
  ['vitest', ' FAIL  my app/a.test.js > x\n FAIL  my app/a.test.js > x\nno', 'my app/a.test.js', 'x'],
  ['vitest with a project', ' FAIL   web  a.test.js > reads  b.js\nno', 'a.test.js', 'reads  b.js'],
  [
    'playwright',
    '  1) a.spec.js:1:1 › x › a step ──\n\n    no\n\n  1 failed\n    a.spec.js:1:1 › x ──',
    'a.spec.js',
    'x',
  ],
  [
    'pytest',
    '=== FAILURES ===\n___ a.py ___\nworker crashed\n=== short test summary info ===\nFAILED a.py::x',
    'a.py',
    'x',
  ],
])('names a failure once, by its own file and title: %s', (_, log, file, name) => {
  expect(readConsole(log).failures).toMatchObject([{ file, name }]);
});

it("gives the text of Playwright's errors outside tests", () => {
  const log =
    'Running 1 test using 1 worker\nError: no teardown\n\n  1 passed (1s)\n  1 error was not a part of any test';
  expect(readConsole(log).problems).toMatchObject([{ message: expect.stringContaining('Error: no teardown') }]);
});

it.each([
  ['Tests:       2 passed, 2 total', 'passed'],
  ['===== 2 passed, 1 warning in 61.10s (0:01:01) =====', 'passed'],
  ['  2 passing (4ms)\n', 'passed'],
  ['  2 passed (1.2s)', 'passed'],
  ['      Tests  2 passed (2)', 'passed'],
  ['===== no tests ran in 0.01s =====', 'empty'],
  ['Test Suites: 1 failed, 1 passed, 2 total\nTests:       2 passed, 2 total', 'failed'],
  ['      Tests  2 passed (2)\n     Errors  1 error', 'failed'],
  ['  2 passed (1.2s)\n  1 error was not a part of any test, see above for details', 'failed'],
  ['!!!!!! KeyboardInterrupt !!!!!!\n===== 2 passed in 1.00s =====', 'failed'],
  ['  2 passing (4ms)\n##[error]Process completed with exit code 1.', 'failed'],
  ['Tests:       2 passed, 2 total\nPASS b.test.js', 'damaged'],
  ['make: nothing to be done', undefined],
])('reads %j as %s', (log, outcome) => expect(readConsole(log)?.outcome).toBe(outcome));

it('survives the lines of all runners in any order', async () => {
  const lines = Object.keys(TOTALS).flatMap((runner) => logOf(runner).split('\n'));
  await fc.assert(
    fc.property(
      fc.array(fc.oneof(fc.constantFrom(...lines), fc.string()), { maxLength: 60, size: 'max' }),
      (shuffled) => {
        const read = readConsole(shuffled.join('\n'));
        if (read?.outcome === 'passed') expect(read.failures.filter(({ status }) => status === 'failed')).toEqual([]);
      },
    ),
    { seed: 20260301, numRuns: 1000 },
  );
});
