import type { JudgedFailure } from './findings.js';
import { chancesOf, PRIOR_PASSES, type Facts } from './odds.js';
import { chanceOfRun } from './statistics.js';

const SURE = 0.95;
const MOST_RERUNS = 20;
const MOST_PASSES = 1000;

/** Failed reruns in a row after which a flake has less than a 5% chance. */
export function rerunsToSettle(facts: Facts): number {
  if (facts.sameCodePass) return 0;
  let reruns = 0;
  while (reruns < MOST_RERUNS && chancesOf({ ...facts, repeats: facts.repeats + reruns }).flaky > 1 - SURE) reruns++;
  return reruns;
}

/** The stopping rule: rerun a test, judge its run again, and stop at the first pass or once a flake is ruled out. */
export function needsRerun(failure: JudgedFailure): boolean {
  return failure.rerunsToSettle > 0;
}

/** Passes in a row that a flake with this record would give less than 5% of the time, were it not fixed. */
export function passesToConfirmFix(failures: number, passes: number): number {
  const [a, b] = [Math.max(1, failures), PRIOR_PASSES + passes];
  let [low, high] = [1, MOST_PASSES];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (chanceOfRun(b, a, middle) <= 1 - SURE) high = middle;
    else low = middle + 1;
  }
  return low;
}
