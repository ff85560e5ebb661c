import { scratch } from './scratch.js';
import { save, storesIn } from './stores.js';

export const HOSTILE =
  '</script><script>window.hit=1</script><img src=x onerror="window.hit=1"><!-- [a](http://127.0.0.1:9/) **b** | `c` @all <!channel>';

export const failed = (name: string, message: string, extra = {}) => ({
  name,
  status: 'failed',
  error: { type: 'Error', message, stack: `Error: ${message}\n    at total (src/cart.js:12:3)` },
  ...extra,
});

/** A workspace whose store holds the runs, each `{ cases, ...facts }`, as builds 101, 102, … of main. */
export async function workspaceWith(runs, files = {}) {
  const root = scratch(files);
  const store = storesIn(root).history;
  for (const [i, { cases, ...facts }] of runs.entries()) {
    const build = String(101 + i);
    const commit = `c${build}`.padEnd(40, 'e');
    const startedAt = Date.UTC(2026, 0, 1 + i);
    await save(store, `run ${i}`, cases, {
      build,
      commit,
      branch: 'main',
      startedAt,
      url: `https://ci.test/${build}`,
      ...facts,
    });
  }
  await store.close();
  return root;
}

/** Thirty builds: an outage in 112, a slow-down from 119, a regression from 126, and a flake that strikes the last. */
export function eventfulRuns() {
  const services = ['Mail', 'Search', 'Stock', 'Tax', 'Users'];
  return Array.from({ length: 30 }, (_, i) => ({
    cases: [
      ...Array.from({ length: 20 }, (_, n) => ({ name: `steady ${n}`, durationMs: 100 + ((i * 7 + n) % 5) })),
      ...['adds tax', 'rounds totals'].map((name) => (i >= 25 ? failed(name, 'total is NaN for basket') : name)),
      [3, 8, 15, 21, 29].includes(i) ? failed('shows the banner', 'Timeout waiting for #banner') : 'shows the banner',
      { name: 'exports orders', durationMs: (i >= 18 ? 6000 : 2000) + ((i * 37) % 90) },
      ...services.map((classname) =>
        i === 11
          ? failed('responds', 'connect ECONNREFUSED 10.0.0.7:5432', { classname })
          : { classname, name: 'responds' },
      ),
    ],
  }));
}

/** Each way for a run to fall short without a failing test, and the words that must tell of it. */
export const UNSOUND_RUNS = [
  ['ran no tests', { cases: [] }],
  ['ran no tests', { cases: [{ name: 'works', status: 'skipped' }] }],
  ...Object.entries({
    damaged: 'has a damaged report',
    crashed: 'crashed',
    'timed-out': 'timed out',
    cancelled: 'was cancelled',
    failed: 'is red',
  }).map(([kind, words]) => [words, { cases: ['works'], problems: [{ kind, message: `What went wrong: ${kind}.` }] }]),
];

/** Hostile text in every place that a report can put it. */
export function hostileRuns() {
  const facts = { suite: HOSTILE, branch: HOSTILE, environment: HOSTILE, url: 'javascript:window.hit=1' };
  const broken = { cases: [failed(HOSTILE, HOSTILE)], problems: [{ kind: 'failed', message: HOSTILE }] };
  return Array.from({ length: 12 }, (_, i) => ({ ...facts, ...(i < 8 ? { cases: [HOSTILE] } : broken) }));
}
