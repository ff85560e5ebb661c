import { zephyrService } from '../../src/adapters/driven/zephyr/service.js';
import { createTestCase, updateTestCase } from '../../src/application/zephyr/cases.js';
import { bugsOf, markerOf } from '../../src/application/zephyr/publication.js';
import { fingerprint } from '../../src/domain/analysis/signature.js';
import { testsByCase } from '../../src/domain/zephyr/case-keys.js';
import { zephyrGherkin } from '../../src/domain/zephyr/gherkin.js';
import { authoredHtml } from '../../src/domain/zephyr/rich-text.js';
import { fakeTestManagement } from '../fakes/test-management.js';
import { testCall } from '../support/call.js';

it.each([
  [{}, 'https://api.zephyrscale.smartbear.com/v2'],
  [{ ZEPHYR_REGION: 'EU' }, 'https://eu.api.zephyrscale.smartbear.com/v2'],
  [{ ZEPHYR_REGION: 'au' }, 'https://au.api.zephyrscale.smartbear.com/v2'],
  [{ ZEPHYR_REGION: 'de ' }, 'https://de.api.zephyrscale.smartbear.com/v2'],
  [
    { ZEPHYR_REGION: 'de', ZEPHYR_BASE_URL: 'https://api.zephyrscale.smartbear.com/' },
    'https://api.zephyrscale.smartbear.com/v2',
  ],
])('finds the address for %j', (env, address) => {
  expect(zephyrService(env).baseUrl).toBe(address);
});

it('refuses an unknown region', () => {
  expect(() => zephyrService({ ZEPHYR_REGION: 'example.com/' })).toThrow('ZEPHYR_REGION');
});

it.each([
  [{ name: '[QA-T12] pays, and QA-T1' }, ['QA-T12', 'QA-T1']],
  [{ name: 'test_QA_T12_QA_T13_pays' }, ['QA-T12', 'QA-T13']],
  [{ name: 'test_qa_t012' }, ['QA-T12']],
  [{ name: 'testQA_T12Pays' }, ['QA-T12']],
  [{ name: 'pays', tags: ['@QA-T3', '@TestCaseKey=WEB_QA-T4'] }, ['QA-T3', 'WEB_QA-T4']],
  [{ name: 'pays', classname: 'QA-T5 checkout' }, ['QA-T5']],
  [{ name: 'AQA-T1 OTHER_QA-T2 aqa_t3 QA-12 UTF-T8' }, []],
])('finds the case keys in %j', (test, keys) => {
  expect([...testsByCase([{ classname: '', ...test }], ['QA', 'WEB_QA']).keys()]).toEqual(keys);
});

describe('Gherkin', () => {
  it('turns headers into comments, and keeps tables and text blocks', () => {
    const text =
      '@smoke\r\nFeature: Pay\r\n  As a buyer\r\n  Scenario Outline: Card\r\n    Given <n> items\r\n"""\r\nFeature: x\r\n"""\r\nExamples:\r\n  | n |';
    expect(zephyrGherkin(text)).toBe(
      '# @smoke\n# Feature: Pay\n# As a buyer\n# Scenario Outline: Card\nGiven <n> items\n"""\nFeature: x\n"""\nExamples:\n  | n |',
    );
  });

  it.each([
    ['Scenario: a\nclick pay', '"click pay" is not a Gherkin step'],
    ['Given a\ngiven b', '"given b" is not'],
    ['And a', 'continues nothing'],
    ['Feature: a', 'no step'],
    ['Given a\n"""', 'never closed'],
    ['Scenario: a\nGiven a\nScenario: b\nGiven b', 'second scenario'],
  ])('refuses %j', (text, message) => {
    expect(() => zephyrGherkin(text)).toThrow(message);
  });
});

it.each([
  ['Enter <username>\nif a < b', 'Enter &lt;username><br>if a < b'],
  ['<p>Kept</p>\n<p>as is</p>', '<p>Kept</p>\n<p>as is</p>'],
])('writes %j as HTML, and leaves the result alone', (text, html) => {
  expect([authoredHtml(text), authoredHtml(html)]).toEqual([html, html]);
});

it('joins a description to the objective once, and finds a component by name', async () => {
  const deps = { zephyr: fakeTestManagement(), inTurn: (_subject, _work, task) => task() };
  await createTestCase.run(
    { projectKey: 'QA', name: 'Pay', objective: 'Why', component: 'checkout' },
    deps,
    testCall(),
  );
  const update = () => updateTestCase.run({ testCaseKey: 'QA-T1', description: 'More' }, deps, testCall());
  await update();
  expect((await update()).testCase).toMatchObject({ objective: 'Why<br><br>More', componentId: 7 });
});

it('links the bug of this failure, and not an older one of the same test', () => {
  const test = { id: 'Cart::pays', error: { message: 'Total is wrong' } };
  const older = { key: 'QA-1', fingerprint: 'other', tests: [test.id], updatedAt: 1 };
  const same = { key: 'QA-2', fingerprint: fingerprint(test.id, test.error), tests: [], updatedAt: 1 };
  expect(bugsOf(test, { startedAt: 5 }, [older])).toEqual([]);
  expect(bugsOf(test, { startedAt: 5 }, [older, same])).toEqual([same]);
});

it('gives a CI build one marker on every machine, and each local run its own', () => {
  const build = { scope: 'full', suite: 'web', build: '7', commit: 'abc' };
  expect(markerOf({ ...build, key: 'a', startedAt: 1 })).toBe(markerOf({ ...build, key: 'b', startedAt: 2 }));
  expect(markerOf({ ...build, build: undefined, key: 'a' })).not.toBe(
    markerOf({ ...build, build: undefined, key: 'b' }),
  );
});
