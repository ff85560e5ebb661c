import * as z from 'zod';
import { WhyredError } from '../../domain/errors.js';
import { plural } from '../../domain/text.js';
import type { BugLedger } from '../../ports/bug-ledger.js';
import { fileMarkPrefix, type HistoryStore, type Marks } from '../../ports/history-store.js';
import { BOTH_STORES, type SharedStores } from '../../ports/stores.js';
import type { Work } from '../../ports/work.js';
import { defineOperation } from '../operation.js';

export const share = defineOperation({
  command: 'share',
  toolset: 'history',
  title: 'Share the local history',
  description:
    "Copy this workspace's runs and filed bugs into the WHYRED_DATABASE_URL database. Safe to repeat: what is there stays as it is.",
  effect: 'send',
  input: () => z.strictObject({}),
  example: 'share',
  needs: { stores: BOTH_STORES },
  async run(_input, { stores: { local, shared } }, call) {
    if (!shared) {
      throw new WhyredError(
        'config',
        'There is no shared database to copy into.',
        'Set WHYRED_DATABASE_URL to its postgres:// address.',
      );
    }
    // Read first and saved last, so that no mark is copied without its run.
    const marks = await local.history.marks(fileMarkPrefix(''));
    const runs = await copyRuns(local.history, shared.history, call);
    await copyFileMarks(marks, shared);
    const bugs = await copyBugs(local.bugs, shared.bugs);
    const rest = runs.skipped + bugs.skipped;
    const summary =
      runs.copied + bugs.copied + rest === 0
        ? 'This workspace has no local history to copy.'
        : `Copied ${plural(runs.copied, 'run')} and ${plural(bugs.copied, 'filed bug')} into the shared history.` +
          (rest > 0 ? ` It knew ${plural(runs.skipped, 'run')} and ${plural(bugs.skipped, 'bug')} already.` : '');
    return { summary, runs, bugs };
  },
  render: () => [],
});

interface Copied {
  readonly copied: number;
  readonly skipped: number;
}

async function copyRuns(from: HistoryStore, to: HistoryStore, work: Work): Promise<Copied> {
  const runs = (await from.listRuns()).toReversed();
  const sharedIds = new Map<string, string>();
  let copied = 0;
  for (const [done, { id, ...run }] of runs.entries()) {
    work.signal.throwIfAborted();
    work.progress({ message: 'Copying runs', done, total: runs.length });
    let [shared] = await to.listRuns({ key: run.key });
    if (!shared) {
      const rerunOf = run.rerunOf && sharedIds.get(run.rerunOf);
      const record = { run: { ...run, rerunOf }, results: await from.results(id), parts: await from.parts(id) };
      const saved = await to.saveRun(run.key, (stored) => (stored ? undefined : record));
      if (saved.change === 'added') copied++;
      shared = saved.run;
    }
    if (shared) sharedIds.set(id, shared.id);
  }
  return { copied, skipped: runs.length - copied };
}

/** Without them, the workspace's reports would be imported a second time. */
async function copyFileMarks(marks: Marks, { history, checkout }: SharedStores): Promise<void> {
  const prefix = fileMarkPrefix(checkout);
  const known = await history.marks(prefix);
  const renamed = [...marks].map(([name, value]) => [prefix + name.slice(fileMarkPrefix('').length), value] as const);
  await history.saveMarks(new Map(renamed.filter(([name]) => !known.has(name))));
}

async function copyBugs(from: BugLedger, to: BugLedger): Promise<Copied> {
  const bugs = await from.list();
  let copied = 0;
  for (const bug of bugs) {
    if ((await to.update(bug.tracker, bug.fingerprint, (stored) => stored ?? bug)) === bug) copied++;
  }
  return { copied, skipped: bugs.length - copied };
}
