import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { localStores } from '../../src/adapters/driven/history/index.js';
import { assembleRun } from '../../src/domain/assemble-run.js';

/** The SQLite stores of a workspace, as another process would open them. */
export function storesIn(root: string) {
  const stateDir = join(root, '.whyred');
  return localStores({ stateDir, ensureStateDir: async () => (mkdirSync(stateDir, { recursive: true }), stateDir) });
}

/** A run of the given cases. A string is a passing test of that name. */
export function recordOf(key: string, cases = ['works'], facts = {}) {
  const defaults = { classname: 'Cart', group: 'cart', status: 'passed', durationMs: 5 };
  const whole = cases.map((given) => ({ ...defaults, ...(typeof given === 'string' ? { name: given } : given) }));
  return assembleRun(
    { key, suite: 'web', startedAt: 1_700_000_000_000, source: 'import', scope: 'full', ...facts },
    [{ file: 'report.xml', format: 'junit', cases: whole, problems: [], metadata: {} }],
    (text) => text,
  );
}

export async function save(store, key: string, cases?, facts?) {
  return (await store.saveRun(key, () => recordOf(key, cases, facts))).run;
}
