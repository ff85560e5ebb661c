import { randomUUID } from 'node:crypto';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fold, testCase } from '../../src/adapters/driven/formats/cases.js';
import { readJsonReport, reportReader } from '../../src/adapters/driven/formats/report-reader.js';
import { baseId } from '../../src/domain/test-case.js';
import { goEvents, GREEN } from '../fixtures/formats/green.js';
import { junitXml } from '../support/junit-xml.js';
import { formatFixture, readAs, readAt } from '../support/reading.js';
import { scratch } from '../support/scratch.js';

describe.each(Object.entries(GREEN))('%s', (format, text) => {
  const utf16 = Buffer.from(`\ufeff${text}`, 'utf16le');
  it.each([
    ['as written', text],
    ['with a byte order mark and CRLF', `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['after empty lines', `\n\n${text}\n\n`],
    ['in UTF-16', utf16],
    ['in big-endian UTF-16', Buffer.from(utf16).swap16()],
  ])('is told by content %s', async (_, content) => {
    const { reports, results, outcome } = await readAs(content, 'anything');
    expect({ outcome, format: reports[0].format }).toEqual({ outcome: 'passed', format });
    expect(results).toMatchObject([{ name: 'adds', durationMs: 1500 }, { name: 'pays' }]);
  });
});

describe("a runner's JSON", () => {
  const read = (runner) => readJsonReport(formatFixture(`reports/${runner}.json`), { root: '/project' });

  it.each(['jest', 'vitest', 'mocha', 'playwright'])('gives the ids of its JUnit report: %s', async (runner) => {
    const { cases } = await read(runner);
    const { statuses } = await readAt(formatFixture(`reports/${runner}.xml`));
    expect(cases.length).toBeGreaterThan(4);
    for (const each of cases) {
      // jest-junit writes a to-do as a pass, and no JUnit reporter shows a retry by default.
      if (each.skipReason !== 'todo')
        expect([baseId(each), statuses[baseId(each)]]).toEqual([baseId(each), each.status.replace('flaky', 'passed')]);
    }
  });

  it.each([
    ['jest', /broken\.test\.js failed outside any test: Cannot find module/],
    ['vitest', /broken\.test\.mjs failed outside any test/],
    ['mocha', /"before all" hook for "pays" failed: no gateway/],
    ['playwright', /^$/],
  ])('keeps retries and failures outside tests: %s', async (runner, problem) => {
    const { cases, problems } = await read(runner);
    expect(cases.find(({ name }) => name.endsWith('settles'))).toMatchObject({
      status: 'flaky',
      attempts: [{ status: 'failed' }, { status: 'passed' }],
    });
    expect(problems.map(({ message }) => message).join()).toMatch(problem);
  });
});

describe('TestNG', () => {
  const retries = {
    'shop.CartTest::settles': 'flaky',
    'shop.CartTest::empties': 'failed',
    'shop.CartTest::refills': 'skipped',
  };

  it.each(['testng-results.xml', 'TEST-shop.CartTest.xml', ''])(
    'folds retries, and counts once: surefire/%s',
    async (name) => {
      const { totals, statuses } = await readAt(formatFixture(`reports/surefire/${name}`));
      expect(totals).toEqual({ tests: 7, passed: 3, failed: 2, skipped: 2, flaky: 1 });
      expect(statuses).toMatchObject(retries);
    },
  );

  it('gives a marked retry to its own data row, and keeps a failed set-up', async () => {
    const row = (value, more) =>
      `<test-method name="a" ${more}><params><param><value>${value}</value></param></params></test-method>`;
    const methods =
      row('y@1f', 'status="SKIP" retried="true"') + row('x@2e', 'status="PASS"') + row('y@3d', 'status="PASS"');
    const { statuses, problems } = await readAs(
      `<testng-results><test name="web"><class name="C">${methods}<test-method name="down" is-config="true" status="FAIL"/></class></test></testng-results>`,
    );
    expect(statuses).toEqual({ 'C::a [web]': 'passed', 'C::a [web] #2': 'flaky' });
    expect(problems).toMatch(/C\.down failed/);
  });
});

describe('failures outside any test', () => {
  it.each([
    ['trx', 'outcome="Completed"', 'outcome="Aborted"'],
    ['nunit', '<test-suite result="Passed"', '<test-suite result="Failed" site="TearDown"'],
    ['xunit-net', '<errors/>', '<errors><error type="fixture-cleanup"/></errors>'],
    ['ctrf', '"summary": {}', '"summary": {"failed": 1}'],
    ['ctrf', '"summary": {}', '"summary": {}, "errors": [{"message": "no teardown"}]'],
    ['trx', '"Completed"/>', '"Completed"><Counters error="1"/></ResultSummary>'],
    ['nunit', '<test-suite result="Passed"', '<test-suite executed="True" success="False"'],
    ['nunit', '<test-run>', '<test-run failed="1">'],
    ['nunit', '</test-suite>', '<test-case name="a" result="Skipped" label="Invalid"/>$&'],
    ['xunit-net', '<assembly>', '<assembly errors="1">'],
    ['xunit-net', '<errors/>', '<class name="Cart"><failure/></class>'],
    ['testng', '<testng-results>', '<testng-results failed="1">'],
    ['cucumber-json', '"uri"', '"status": "hook_error", "uri"'],
    ['go-test-json', '\n', '\nFAIL\tshop/pay [build failed]\n'],
    ['go-test-json', '"pass","Package"', '"fail","Package"'],
  ])('fail a run of %s', async (format, from, to) => {
    expect(await readAs(GREEN[format].replace(from, to))).toMatchObject({
      outcome: 'failed',
      totals: { passed: 2, failed: 0 },
    });
  });
});

describe('a run that stopped early', () => {
  const jest = (test, more) => ({
    numTotalTests: 2,
    testResults: [
      {
        name: 'a.js',
        assertionResults: [
          { title: 'a', status: 'passed' },
          { title: 'b', ...test },
        ],
      },
    ],
    ...more,
  });
  const playwright = (expectedStatus) => ({
    config: {},
    suites: [{ specs: [{ tests: [{ status: 'expected' }, { status: 'skipped', expectedStatus, results: [] }] }] }],
  });
  const aborted =
    '"Failed"><RunInfo outcome="Error"><Text>The active test run was aborted.</Text></RunInfo></ResultSummary>';

  it.each([
    ['crashed', 'Vitest with a dead worker', jest({ status: 'pending', meta: {} })],
    ['passed', 'Jest with a skip', jest({ status: 'pending' }, { wasInterrupted: false })],
    ['cancelled', 'Jest', jest({ status: 'pending' }, { wasInterrupted: true })],
    [
      'failed',
      'Jest with a flake and an unmet threshold',
      jest({ status: 'passed', invocations: 2 }, { success: false }),
    ],
    ['cancelled', 'Playwright', playwright('passed')],
    ['passed', 'Playwright with a skip', playwright('skipped')],
    ['crashed', 'TRX', GREEN.trx.replace('"Completed"/>', aborted)],
  ])('reads as %s: %s', async (outcome, _, report) => expect((await readAs(report)).outcome).toBe(outcome));
});

it('gives a Go test the error of its subtest, and a package that of its build', async () => {
  const [parent, child] = [{ Test: 'TestA' }, { Test: 'TestA/b' }];
  const { results, problems } = await readAs(
    goEvents(
      { Action: 'run', ...parent },
      { Action: 'run', ...child },
      { Action: 'output', Output: 'got 1', ...child },
      { Action: 'fail', ...child },
      { Action: 'fail', ...parent },
      { Action: 'fail' },
    ) +
      [
        { ImportPath: 'lib', Action: 'build-output', Output: 'undefined: x' },
        { ImportPath: 'lib', Action: 'build-fail' },
        { Action: 'fail', Package: 'pay', FailedBuild: 'lib' },
      ]
        .map((event) => JSON.stringify(event))
        .join('\n'),
  );
  expect(results.map(({ error }) => error.message)).toEqual(['got 1', 'got 1']);
  expect(problems).toBe('The package pay failed with no failing test: undefined: x');
});

it('folds Go reruns, and fails a test that never ends', async () => {
  const attempt = (Action) => [{ Action: 'run', Test: 'TestA' }, { Action, Test: 'TestA' }, { Action }];
  expect(await readAs(goEvents(...attempt('fail'), ...attempt('pass')))).toMatchObject({
    outcome: 'passed',
    statuses: { 'shop::TestA': 'flaky' },
  });
  const hung = await readAs(
    goEvents(
      { Action: 'run', Test: 'TestA' },
      { Action: 'output', Output: 'panic: test timed out\n' },
      { Action: 'fail' },
    ),
  );
  expect(hung.results).toMatchObject([{ status: 'failed', error: { message: 'panic: test timed out' } }]);
});

it('gives a Cucumber scenario the worst of its background, steps and hooks', async () => {
  const steps = (...statuses) => statuses.map((status) => ({ name: status, result: { status } }));
  const elements = [
    { type: 'background', steps: steps('failed') },
    { name: 'a', steps: steps('skipped') },
    { name: 'b', steps: steps('passed'), after: steps('failed') },
    { name: 'c', steps: steps('undefined') },
    { name: 'd', steps: steps('passed', 'pending') },
    { name: 'e', steps: steps('passed') },
    { name: 'f', steps: steps('passed'), status: 'hook_error' },
  ];
  expect(Object.values((await readAs([{ name: 'F', elements }])).statuses)).toEqual([
    'failed',
    'failed',
    'failed',
    'skipped',
    'passed',
    'failed',
  ]);
});

describe('TAP', () => {
  it('counts subtests under their parent, and reads no points in diagnostics', async () => {
    const lines = [
      '# Subtest: Cart',
      '    not ok 1 - adds \\# up',
      '      ---',
      '      error: |-',
      '        ok 9 - too much',
      '      ...',
      '    not ok 2 - pays # TODO later',
      '    1..2',
      'not ok 1 - Cart',
      'ok 2 - Stock {',
      '    ok 1 - counts',
      '    1..1',
      '}',
      '1..2',
    ];
    const { statuses, results, problems } = await readAs(lines.join('\n'));
    expect(statuses).toEqual({ 'Cart::adds # up': 'failed', 'Cart::pays': 'skipped', 'Stock::counts': 'passed' });
    expect([results[0].error.message, problems]).toEqual(['ok 9 - too much', '']);
  });

  it('takes unmarked lines under a failure as its error', async () => {
    const { results } = await readAs('not ok 1 pays\n  Error: no\n      at a.js:1:1\n1..1\n');
    expect(results[0].error.message).toBe('Error: no');
  });

  it.each([
    ['1..2\nok 1\n', 'damaged'],
    ['ok 1\n', 'damaged'],
    ['1..2\nok 1\nok 3\n', 'damaged'],
    ['1..2\nok 1\nBail out! no database\n', 'crashed'],
    ['1..0 # SKIP\n', 'empty'],
  ])('reads %j as %s', async (text, outcome) => expect((await readAs(text)).outcome).toBe(outcome));
});

describe('Allure', () => {
  const result = (status, start) => ({
    name: 'pays',
    uuid: status,
    historyId: 'h',
    status,
    start,
    attachments: [{ name: 'page', source: 'x-attachment.json' }],
  });
  const files = {
    'a-result.json': result('passed', 2e12),
    'b-result.json': result('broken', 1e12),
    'x-attachment.json': '{',
    'executor.json': { buildOrder: 7 },
  };

  it('reads a folder as one report, where the latest attempt wins', async () => {
    const root = scratch(files);
    const { reports, results, outcome } = await readAt(root);
    expect(outcome).toBe('passed');
    expect(reports).toMatchObject([{ file: root, metadata: { build: '7' } }]);
    expect(results).toMatchObject([{ status: 'flaky', attachments: [{ path: join(root, 'x-attachment.json') }, {}] }]);
  });

  it.each([
    ['passed', 'broken'],
    ['failed', 'passed'],
  ])('reads as %s when a fixture failed for the %s attempt', async (outcome, uuid) => {
    const container = { children: [uuid], afters: [{ name: 'db', status: 'broken' }] };
    expect((await readAt(scratch({ ...files, 'c-container.json': container }))).outcome).toBe(outcome);
  });

  it('fails for an error of the whole run', async () => {
    const globals = { [`${randomUUID()}-globals.json`]: { errors: [{ message: 'no teardown' }] } };
    expect((await readAt(scratch({ ...files, ...globals }))).problems).toMatch(/no teardown/);
  });

  it('names a damaged result', async () => {
    expect((await readAt(scratch({ ...files, 'c-result.json': '{"na' }))).problems).toMatch(
      /^c-result\.json cannot be read/,
    );
  });

  it('leaves alone another format under such a name', async () => {
    expect((await readAt(scratch({ 'api-result.json': GREEN.ctrf }))).reports).toMatchObject([{ format: 'ctrf' }]);
  });
});

describe('one run in two formats', () => {
  it.each(
    Object.keys(GREEN)
      .slice(1)
      .filter((format) => format !== 'go-test-json'),
  )('counts once: junit and %s', async (format) => {
    expect((await readAt(scratch({ 'a.xml': GREEN.junit, 'b.json': GREEN[format] }))).totals.tests).toBe(2);
  });

  it.each(['jest', 'mocha', 'playwright'])('counts once, and keeps the retries: %s', async (runner) => {
    const files = Object.fromEntries(
      ['json', 'xml'].map((kind) => [`r.${kind}`, readFileSync(formatFixture(`reports/${runner}.${kind}`))]),
    );
    const { results } = await readAt(scratch(files));
    expect(results.filter(({ name }) => name.endsWith('settles'))).toMatchObject([{ status: 'flaky' }]);
  });

  it('loses no failure when they disagree', async () => {
    expect(
      (await readAt(scratch({ 'a.xml': GREEN.junit, 'b.tap': GREEN.tap.replace('ok 2', 'not ok 2') }))).outcome,
    ).toBe('failed');
  });

  it('keeps apart the same names in other classes', async () => {
    expect(
      (await readAt(scratch({ 'a.xml': GREEN.junit, 'b.xml': GREEN.testng.replace('Cart', 'Basket') }))).totals.tests,
    ).toBe(4);
  });
});

describe('finding reports', () => {
  const xml = junitXml({ a: true });
  const root = scratch({
    '[ci]/a.xml': xml,
    '[ci]/deep/b.log': xml,
    '[ci]/c.log': 'ok then',
    '[ci]/d.result': xml,
    '[ci]/node_modules/e.xml': xml,
    'out.xml': xml,
  });
  symlinkSync(join(root, 'out.xml'), join(root, '[ci]/link.xml'));
  const names = async (location) =>
    (await reportReader.find(join(root, location))).map(({ path }) => path.split('/').at(-1));

  it('takes logs only when they hold a report, and follows no links', async () =>
    expect(await names('[ci]')).toEqual(['a.xml', 'b.log']));

  it('matches globs of files and of folders', async () => {
    expect(await names('[ci]/**/*.{xml,result}')).toEqual(['a.xml', 'd.result']);
    expect(await names('*/de*')).toEqual(['b.log']);
  });

  it.each(['{"message":"404 Not Found"}', '<Error><Code>AccessDenied</Code></Error>'])(
    'does not overlook a shard saved as %s',
    async (reply) => {
      expect((await readAt(scratch({ '1.xml': xml, '2.xml': reply }))).outcome).toBe('damaged');
    },
  );

  it('names one damaged file among others, and ignores files of other kinds', async () => {
    const run = await readAt(
      scratch({ 'a.xml': xml, 'b.xml': '<html>502', 'pom.xml': '<project/>', 'package.json': { name: 'x' } }),
    );
    expect(run).toMatchObject({
      outcome: 'damaged',
      totals: { passed: 1 },
      problems: expect.stringMatching(/^b\.xml[^\n]*$/),
    });
  });
});

it('folds in the failed attempt of a flaky pass that lists none', () => {
  const told = { classname: 'c', name: 'a', group: 'c' };
  const flaky = testCase({ ...told, status: 'flaky', error: { message: 'once' } });
  const { status, attempts } = fold([flaky, testCase({ ...told, status: 'passed' })]);
  expect(status).toBe('flaky');
  expect(attempts.map((each) => each.error?.message ?? each.status)).toEqual(['once', 'passed', 'passed']);
});
