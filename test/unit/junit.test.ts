import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { fromSeconds, instantOf } from '../../src/adapters/driven/formats/time.js';
import { junitXml } from '../support/junit-xml.js';
import { formatFixture, readAs, readAt } from '../support/reading.js';

const suite = (body, attributes = 'name="s"') => `<testsuite ${attributes}>${body}</testsuite>`;
const test = (name, body = '', more = '') => `<testcase classname="c" name="${name}" ${more}>${body}</testcase>`;
const FAILURE = '<failure message="no"/>';

describe('JUnit', () => {
  it('lets the worst child decide, and then the status attribute', async () => {
    const { statuses } = await readAs(
      suite(
        test('a', '<skipped/><error/>') +
          test('b', '', 'status="notrun"') +
          test('c', '', 'status="fail"') +
          test('d', '<flakyFailure message="once"/>') +
          test('e', `<rerunFailure/>${FAILURE}`) +
          test('f', '', 'status="run"'),
      ),
    );
    expect(Object.values(statuses)).toEqual(['failed', 'skipped', 'failed', 'flaky', 'failed', 'passed']);
  });

  it('keeps each attempt with its own error', async () => {
    const body =
      '<flakyError message="first"><stackTrace>at one</stackTrace></flakyError><flakyFailure message="second"/>';
    const [{ attempts, error }] = (await readAs(suite(test('a', body)))).results;
    expect(attempts.map((each) => each.error?.message ?? each.status)).toEqual(['first', 'second', 'passed']);
    expect(attempts[0].error.stack).toBe('at one');
    expect(error.message).toBe('second');
  });

  it('folds repeated names only where the producer means a retry', async () => {
    const repeats = test('a', FAILURE) + test('b') + test('a');
    const go = '<properties><property name="go.version" value="1"/></properties>';
    expect((await readAs(suite(go + repeats))).statuses).toEqual({ 'c::a': 'flaky', 'c::b': 'passed' });
    expect((await readAs(suite(repeats))).statuses).toEqual({
      'c::a': 'failed',
      'c::b': 'passed',
      'c::a #2': 'passed',
    });
  });

  it("reads pytest's reruns, collection errors and teardown errors", async () => {
    const [old, recent] = await Promise.all(
      ['7', '9'].map((major) => readAt(formatFixture(`reports/pytest${major}.xml`))),
    );
    expect(recent.totals).toEqual({ tests: 9, passed: 3, failed: 4, skipped: 2, flaky: 1 });
    expect(old.statuses).toEqual({ ...recent.statuses, 'tests.test_cart::test_settles': 'passed' });
    expect(recent.results[0]).toMatchObject({
      id: '::tests.test_broken',
      error: { message: "ModuleNotFoundError: No module named 'missing'" },
    });
    expect(recent.results.find(({ name }) => name === 'test_empties').error.stack).toMatch(
      /cart is undefined[^]*cannot close/,
    );
  });

  it('takes the message from the body when the attribute is only a title', async () => {
    const messageOf = async (failure) => (await readAs(suite(test('a', failure)))).results[0].error.message;
    const playwright =
      '  [web] › a.spec.ts:3:1 › pays ───\n\n    Error: no button\n\n    > 3 | click()\n        at a.spec.ts:3:1';
    expect(await messageOf(`<failure message="a.spec.ts:3:1 pays" type="FAILURE">${playwright}</failure>`)).toBe(
      'Error: no button',
    );
    expect(await messageOf('<failure>CartTest::testAdds\nFailed asserting that 1 is 2.</failure>')).toBe(
      'Failed asserting that 1 is 2.',
    );
    expect(
      await messageOf(
        '<failure message="Failed">=== RUN   TestA\na_test.go:9: no\n--- FAIL: TestA (0.00s)\n</failure>',
      ),
    ).toBe('a_test.go:9: no');
    expect(await messageOf('<failure message="#x1B[31massert 1 == 2#x1B[0m"/>')).toBe('assert 1 == 2');
    expect(
      await messageOf(`<failure>${JSON.stringify({ message: '', stack: 'Error: "no"\n    at a.js:1:1' })}</failure>`),
    ).toBe('Error: "no"');
  });

  it("names the device or browser, but not the machine or the browser's version", async () => {
    const property = (name, value) => `<properties><property name="${name}" value="${value}"/></properties>`;
    const wdio = `${property('capabilities', 'chrome.142_0_1.mac')}<testcase classname="chrome.142_0_1.mac.Cart" name="a"/>`;
    const { statuses } = await readAs(
      `<testsuites>${suite(wdio)}${suite(property('device', 'Pixel 7') + test('a'))}${suite(test('a'), 'name="a.js" hostname="ci-7"')}</testsuites>`,
    );
    expect(Object.keys(statuses)).toEqual(['Cart::a [chrome.mac]', 'c::a [Pixel 7]', 'c::a']);
  });

  it("reads metadata in its usual spellings, and not a build tool's own properties", async () => {
    const properties = {
      build: '/srv/build',
      revision: '1.2.0',
      'env.BUILD_NUMBER': 41,
      'git.commit.id': 'abc123',
      GIT_BRANCH: 'origin/main',
      shard: '2/4',
    };
    const xml = junitXml({ a: true }, properties).replace('name="shop"', '$& timestamp="2026-03-01T10:00:00+02:00"');
    expect((await readAs(xml)).reports[0].metadata).toStrictEqual({
      build: '41',
      commit: 'abc123',
      branch: 'main',
      shard: { index: 2, total: 4 },
      startedAt: Date.UTC(2026, 2, 1, 8),
    });
  });

  it('finds attachments in the middle of a long output, and keeps its end', async () => {
    const noise = 'a line of the log\n'.repeat(30_000);
    const { results, reports } = await readAs(
      suite(test('a', `${FAILURE}<system-out>${noise}[[ATTACHMENT|shots/a.png]]\n${noise}the end</system-out>`)),
    );
    expect(results[0].attachments).toEqual([{ name: 'a.png', path: join(dirname(reports[0].file), 'shots/a.png') }]);
    expect(results[0].output).toMatch(/the end$/);
  });

  it.each([
    [
      'an error under the suite',
      suite(`<error message="no class"/>${test('a')}`),
      'failed',
      /outside any test: no class/,
    ],
    ['a failure only in the totals', suite(test('a'), 'failures="1"'), 'failed', /totals count 1 failure/],
    [
      'a failure only in the closing comments of node:test',
      `<testsuites>${test('a')}<!-- fail 1 --></testsuites>`,
      'failed',
      /totals count 1/,
    ],
    [
      'more failures in the totals than a flake explains',
      suite(test('a', '<flakyFailure/>'), 'failures="2"'),
      'failed',
      /totals count 1/,
    ],
    ['an interrupted pytest', suite(`${test('a')}<testcase time="0.000"/>`, 'name="pytest"'), 'cancelled', /stopped/],
    [
      'an interrupted Playwright',
      `<testsuites id="">${suite(test('a') + test('b', '<skipped/>'), 'name="a.spec.ts" hostname=""')}</testsuites>`,
      'cancelled',
      /stopped/,
    ],
    ['an interrupted case', suite(test('a', '', 'status="run" result="interrupted"')), 'failed', /^$/],
    ['no cases', suite('', 'tests="6"'), 'empty', /^$/],
    ['only skips', suite(test('a', '<skipped/>')), 'empty', /^$/],
    ['a cut file', `<testsuite>${test('a')}`, 'damaged', /cut off/],
    ['a second document that is cut', `${suite(test('a'))}<?xml version="1.0"?>`, 'damaged', /cut off/],
    ['crossed tags', `<testsuite>\n<testcase></testsuite>`, 'damaged', /malformed at line 2/],
    ['an error page', '<!DOCTYPE html><html><body>502</body></html>', 'damaged', /HTML page/],
    ['an empty file', '', 'damaged', /empty/],
  ])('never passes %s', async (_, xml, outcome, problems) => {
    expect(await readAs(xml)).toMatchObject({ outcome, problems: expect.stringMatching(problems) });
  });

  it.each([
    ['totals that count the attempts of a flake', suite(test('a', '<flakyFailure/>'), 'failures="1"')],
    ['a to-do that fails', suite(test('a') + test('b', `<skipped type="todo"/>${FAILURE}`))],
    [
      'a Playwright test that is skipped on purpose',
      `<testsuites id="">${suite(test('a') + test('b', '<properties><property name="fixme" value=""/></properties><skipped/>'), 'name="a.spec.ts" hostname="web"')}</testsuites>`,
    ],
  ])('passes %s', async (_, xml) => expect((await readAs(xml)).outcome).toBe('passed'));

  it('reads joined documents, colour codes, halves of emoji and a bare ampersand', async () => {
    const one = `<?xml version="1.0"?>${suite(test('R&D &#55357;&#56832;', '<failure message="&#x1B;[31mred&#27;[0m"/>'))}`;
    const { results, problems } = await readAs(`${one}\n${one}`);
    expect(problems).toBe('');
    expect(results.map(({ name, error }) => [name, error.message])).toEqual(Array(2).fill(['R&D 😀', 'red']));
  });

  it('does not expand entities that a file declares', async () => {
    const { results } = await readAs(`<!DOCTYPE t [<!ENTITY x SYSTEM "report.xml">]>${suite(test('&x;'))}`);
    expect(results[0].name).toBe('&x;');
  });
});

it.each([
  ['0,03', undefined, 30],
  ['1,234.56', undefined, 1_234_560],
  ['1.234,56', undefined, 1_234_560],
  ['1 234,5', undefined, 1_234_500],
  ['1,078', '2,5', 1_078],
  ['1,078', '1,080.5', 1_078_000],
  ['0,078', '1.5', 78],
  ['2.3e-05', undefined, 0.023],
  ['0.5s', undefined, 500],
])('reads %s seconds beside %s', (text, sibling, ms) => expect(fromSeconds(text, sibling)).toBe(ms));

it('reads any plain number of seconds as the language does', () =>
  fc.assert(
    fc.property(fc.stringMatching(/^ ?-?\d{0,10}\.?\d{0,10}(e-?\d)?$/), (text) => {
      fc.pre(!Number.isNaN(Number(text)));
      expect(fromSeconds(text)).toBe(Math.round(Number(text) * 1e6) / 1e3);
    }),
    { seed: 1, numRuns: 2000 },
  ));

it.each([
  '2026-03-01T10:00:00',
  '2026-03-01 10:00:00Z',
  '2026-03-01T11:00:00 CET',
  '2026-03-01T15:30:00.000+0530',
  '2026/03/01 10:00 AM',
  '01.03.2026 10:00:00',
  'Sun, 01 Mar 2026 10:00:00 GMT',
  '1772359200',
  1772359200000,
])('reads the time %s', (stamp) => expect(instantOf(stamp)).toBe(Date.UTC(2026, 2, 1, 10)));

it.each(['0001-01-01T00:00:00Z', '03/04/2026 10:00', 'today', ''])('takes no time from "%s"', (stamp) =>
  expect(instantOf(stamp)).toBeUndefined(),
);
