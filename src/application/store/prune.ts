import * as z from 'zod';
import { WhyredError } from '../../domain/errors.js';
import type { TestRun } from '../../domain/run.js';
import { grouped, plural } from '../../domain/text.js';
import { HISTORY_STORE } from '../../ports/history-store.js';
import { common } from '../arguments.js';
import { table } from '../doc.js';
import { HISTORY_READER } from '../history/history-reader.js';
import { defineOperation } from '../operation.js';

const AGE = /^(\d+(?:\.\d+)?) ?(d|days?|w|weeks?|)$/i;
const DAY_MS = 86_400_000;

export const prune = defineOperation({
  command: 'prune',
  toolset: 'history',
  title: 'Prune the history',
  description: 'Remove old runs for good, by age or count. Given both, a run stays if either rule keeps it.',
  effect: 'save',
  destructive: true,
  input: () =>
    z.strictObject({
      older_than: z
        .string()
        .regex(AGE, 'Give days or weeks, such as 90d or 12w')
        .optional()
        .describe('Remove runs older than this, such as 90d or 12w'),
      keep: z.int().min(0).optional().describe('Keep this many full runs of each suite, and the reruns among them'),
      suite: common.suite,
      dry_run: z.boolean().optional().describe('Only say what would be removed'),
    }),
  example: 'prune --older-than 180d --keep 200',
  needs: { store: HISTORY_STORE, history: HISTORY_READER },
  async run({ older_than, keep, suite, dry_run = false }, { store, history }) {
    if (older_than === undefined && keep === undefined) {
      throw new WhyredError(
        'input',
        'Nothing says which runs to remove.',
        'Give --older-than 90d, --keep 500, or both.',
      );
    }
    const cutoff = older_than === undefined ? Infinity : Date.now() - ageMs(older_than);
    const plans = [];
    for (const name of await history.suites(suite)) {
      const runs = await store.listRuns({ suite: name });
      const old = pastNewest(runs, keep ?? 0).filter(({ startedAt }) => startedAt < cutoff);
      plans.push({ suite: name, old, kept: runs.length - old.length });
    }
    const old = plans.flatMap((plan) => plan.old);
    if (!dry_run) await store.pruneRuns(old);
    const kept = plans.reduce((sum, plan) => sum + plan.kept, 0);
    const [removes, keeps] = dry_run ? ['Would remove', 'keep'] : ['Removed', 'kept'];
    return {
      summary: `${removes} ${plural(old.length, 'run')} and ${keeps} ${grouped(kept)}.`,
      dryRun: dry_run,
      removed: old.length,
      kept,
      suites: plans.map(({ suite, old, kept }) => ({ suite, removed: old.length, kept })),
    };
  },
  render: ({ suites }) => [
    suites.length > 1 &&
      table(
        ['Suite', 'Removed', 'Kept'],
        suites.map(({ suite, removed, kept }) => [suite, String(removed), String(kept)]),
      ),
  ],
});

function ageMs(age: string): number {
  const [, count, unit] = AGE.exec(age)!;
  return Number(count) * (/^w/i.test(unit!) ? 7 : 1) * DAY_MS;
}

/** The runs before the newest `count` full ones. Reruns do not count, or they would crowd full runs out. */
function pastNewest(newestFirst: readonly TestRun[], count: number): readonly TestRun[] {
  if (count === 0) return newestFirst;
  const oldestKept = newestFirst.filter(({ scope }) => scope === 'full')[count - 1];
  return oldestKept ? newestFirst.slice(newestFirst.indexOf(oldestKept) + 1) : [];
}
