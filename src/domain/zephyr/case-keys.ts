import type { Status, TestResult } from '../test-case.js';

/** A case that several tests cover takes the first of these that any of them has. */
const WORST_FIRST: readonly Status[] = ['failed', 'flaky', 'passed', 'skipped'];

export function worstStatus(tests: readonly TestResult[]): Status {
  return WORST_FIRST.find((status) => tests.some((test) => test.status === status))!;
}

/**
 * The tests of each case key found in a name, a suite title or a tag. Method names cannot hold a hyphen, so QA_T12 and
 * qa_t12 count as QA-T12. Only the given projects are looked for, which keeps words such as "UTF-T8" out.
 */
export function testsByCase(tests: readonly TestResult[], projectKeys: readonly string[]): Map<string, TestResult[]> {
  const cases = new Map<string, TestResult[]>();
  const keys = projectKeys
    .filter((key) => /^\w+$/.test(key))
    .sort((a, b) => b.length - a.length)
    .join('|');
  if (keys === '') return cases;
  const upper = String.raw`(?<![A-Z\d])(?:(?<![A-Z]_)(?:${keys})-|(?:${keys})_)T`;
  const lower = String.raw`(?<![A-Za-z\d])(?:${keys.toLowerCase()})[-_]t`;
  const pattern = new RegExp(String.raw`(${upper}|${lower})(\d+)`, 'g');
  for (const test of tests) {
    const found = [test.classname, test.name, ...(test.tags ?? [])].join('\n').matchAll(pattern);
    for (const key of new Set([...found].map(([, start, n]) => `${start!.slice(0, -2).toUpperCase()}-T${Number(n)}`))) {
      if (!cases.get(key)?.push(test)) cases.set(key, [test]);
    }
  }
  return cases;
}
