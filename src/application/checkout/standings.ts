import type { History } from '../../domain/history.js';
import { cleanPasses, isExpired, type QuarantineEntry } from '../../domain/quarantine.js';
import { DEFAULT_WINDOW } from '../arguments.js';
import type { HistoryReader } from '../history/history-reader.js';

export interface Standing extends Omit<QuarantineEntry, 'knownErrors'> {
  /** `releasable` has earned its release. */
  readonly state: 'held' | 'releasable' | 'expired';
  readonly cleanPasses: number;
}

/** Where each quarantined test stands. Call `reader.refresh` first. */
export async function standingsOf(
  entries: readonly QuarantineEntry[],
  reader: HistoryReader,
  now = Date.now(),
): Promise<Standing[]> {
  if (entries.length === 0) return [];
  const last_n = Math.max(DEFAULT_WINDOW, ...entries.map(({ passesToRelease }) => passesToRelease));
  const histories: History[] = [];
  for (const suite of await reader.suites()) {
    if (entries.some((entry) => (entry.suite ?? suite) === suite))
      histories.push(await reader.window(suite, { last_n }));
  }
  return entries.map((entry) => {
    const { id, suite, reason, owner, expires, passesToRelease } = entry;
    const passes = Math.max(
      0,
      ...histories
        .filter((history) => (suite ?? history.suite) === history.suite)
        .map((history) => cleanPasses(entry, history)),
    );
    const state = isExpired(entry, now) ? 'expired' : passes >= passesToRelease ? 'releasable' : 'held';
    return { id, suite, reason, owner, expires, state, cleanPasses: passes, passesToRelease };
  });
}
