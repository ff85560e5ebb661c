import { createHistoryReader } from '../../src/application/history/history-reader.js';
import { createAnalyst } from '../../src/application/history/verdicts/create-analyst.js';
import { fakeGit } from '../fakes/git.js';
import { fakeHistoryStore } from '../fakes/history-store.js';
import { save } from './stores.js';

export const ERRORS = {
  F: { type: 'AssertionError', message: 'cart total: expected 12.99 but received 13.00' },
  G: { type: 'TypeError', message: "Cannot read properties of undefined (reading 'sku')" },
  T: { type: 'TimeoutError', message: "Timeout 5000ms exceeded waiting for locator('#banner')" },
  N: { type: 'Error', message: 'connect ECONNREFUSED 10.0.0.7:5432' },
  D: { type: 'Error', message: 'getaddrinfo ENOTFOUND staging.example' },
  U: { type: 'Error', message: 'the tenant ledger is being migrated' },
};

export const commitOf = (n: number) => (0xa000 + n).toString(16).repeat(10);
export const passes = (count: number) => '.'.repeat(count);

/** The same strip for several tests, each in a class of its own unless one is given. */
export function many(count: number, strip: string, classname?: string) {
  return Object.fromEntries(Array.from({ length: count }, (_, n) => [`${classname ?? `Area${n}`}::case ${n}`, strip]));
}

function caseOf(id: string, letter: string, errors) {
  const [classname, name] = id.includes('::') ? id.split('::') : ['Cart', id];
  if (letter === '.' || letter === 's') return { classname, name, status: letter === 's' ? 'skipped' : 'passed' };
  const error = errors[letter.toUpperCase()];
  if (letter === letter.toUpperCase()) return { classname, name, status: 'failed', error };
  return { classname, name, status: 'flaky', error, attempts: [{ status: 'failed', error }, { status: 'passed' }] };
}

/**
 * An analyst over a history told in strips, one letter for each run: "." passed, "s" skipped, "-" absent, a capital
 * failed with that error, and a small letter failed with it and passed on a retry. Run n is build n of main, on a commit
 * of its own, unless `facts[n]` or `all` says otherwise. Runs count from 1.
 */
export async function told(
  strips: Record<string, string>,
  { facts = {}, all = {}, errors = {}, commits, ms, defaultBranch } = {},
) {
  const store = fakeHistoryStore();
  const runs = [];
  for (let n = 1; n <= Object.values(strips)[0].length; n++) {
    const cases = Object.entries(strips)
      .filter(([, strip]) => strip[n - 1] !== '-')
      .map(([id, strip]) => ({ ...caseOf(id, strip[n - 1], { ...ERRORS, ...errors }), durationMs: ms?.(id, n) ?? 5 }));
    const usual = { build: String(n), commit: commitOf(n), branch: 'main', startedAt: n * 3_600_000 };
    runs.push(await save(store, `run ${n}`, cases, { ...usual, ...all, ...facts[n] }));
  }
  const analyst = createAnalyst({
    store,
    reader: createHistoryReader({ store, intake: undefined }),
    git: fakeGit(commits),
    defaultBranch,
  });
  const triage = (n?: number, options?) =>
    analyst.triage(n ? runs[n - 1] : runs.findLast(({ scope }) => scope === 'full'), options);
  return {
    analyst,
    triage,
    /** The first failure of run n, by default the last full run. */
    failure: async (n?: number, options?) => (await triage(n, options)).failures[0],
    flaky: async (selection = {}) => (await analyst.flaky(selection)).map(({ id }) => id),
    /** Each open regression as "last good..first bad". */
    ranges: async (selection = {}) =>
      (await analyst.incidents(selection)).map(
        ({ lastGood, firstBad }) => `${lastGood?.build ?? ''}..${firstBad.build}`,
      ),
    kinds: async (selection = {}) => (await analyst.clusters(selection)).map(({ kind }) => kind),
  };
}

/** Facts that give each of these runs the same values. */
export const runsWith = (numbers: number[], facts: object) => Object.fromEntries(numbers.map((n) => [n, facts]));

/** Facts that make these runs reruns of run `of`. */
export const rerunsOf = (of: number, numbers: number[]) =>
  runsWith(numbers, { scope: 'rerun', rerunOf: `r${of}`, commit: commitOf(of) });
