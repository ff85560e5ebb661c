import { FAILED, FLAKY, PASSED, SKIPPED, type PackedRun } from './history.js';

/** Two runs are a small sample, so only a large change counts as slower. */
const SLOWER = { factor: 1.5, leastMs: 200 };
/** With fewer tests than this, the median ratio says more about those tests than about the machine. */
const FEWEST_FOR_PACE = 10;

/** Test numbers, by what changed. A new test that fails is both added and newly failing. */
export interface Comparison {
  readonly newlyFailing: number[];
  readonly stillFailing: number[];
  readonly fixed: number[];
  /** Executed before and skipped now: a failure that was only silenced is not a fix. */
  readonly newlySkipped: number[];
  readonly added: number[];
  readonly removed: number[];
  readonly slower: { readonly test: number; readonly beforeMs: number; readonly afterMs: number }[];
  /** How much longer the typical test took. */
  readonly pace: number;
}

export function compare(before: PackedRun, after: PackedRun): Comparison {
  const positions = new Map<number, number>();
  before.tests.forEach((test, i) => positions.set(test, i));
  const [newlyFailing, stillFailing, fixed, newlySkipped, added] = [[], [], [], [], []] as [
    number[],
    number[],
    number[],
    number[],
    number[],
  ];
  const timed: Comparison['slower'] = [];

  after.tests.forEach((test, i) => {
    const at = positions.get(test);
    positions.delete(test);
    const was = at === undefined ? undefined : before.statuses[at];
    const now = after.statuses[i];
    if (was === undefined) added.push(test);
    if (now === FAILED) (was === FAILED ? stillFailing : newlyFailing).push(test);
    else if (was === FAILED && (now === PASSED || now === FLAKY)) fixed.push(test);
    else if (now === SKIPPED && was !== undefined && was !== SKIPPED) newlySkipped.push(test);
    else if (was === PASSED && now === PASSED)
      timed.push({ test, beforeMs: before.durations[at!]!, afterMs: after.durations[i]! });
  });

  const ratios = Float64Array.from(
    timed.filter(({ beforeMs, afterMs }) => beforeMs > 0 && afterMs > 0),
    ({ beforeMs, afterMs }) => afterMs / beforeMs,
  ).sort();
  const pace = ratios.length >= FEWEST_FOR_PACE ? ratios[ratios.length >> 1]! : 1;
  const slower = timed
    .filter(({ beforeMs, afterMs }) => {
      const expected = beforeMs * Math.max(pace, 1);
      return afterMs >= expected * SLOWER.factor && afterMs - expected >= SLOWER.leastMs;
    })
    .sort((a, b) => b.afterMs - b.beforeMs - (a.afterMs - a.beforeMs));
  return { newlyFailing, stillFailing, fixed, newlySkipped, added, removed: [...positions.keys()], slower, pace };
}
