import type { ErrorKind } from './error-kind.js';
import type { Chances } from './findings.js';
import { chanceOfRun } from './statistics.js';
import type { Streak } from './streaks.js';

/** All that bears on one streak of failures. docs/verdicts.md gives the reason for each number in this file. */
export interface Facts {
  readonly kind: ErrorKind;
  /** Runs in a row that it failed in, how many of them followed a change of code, and failed retries and reruns. */
  readonly runs: number;
  readonly codeChanges: number;
  readonly repeats: number;
  readonly ended: boolean;
  readonly sameCodePass: Streak['sameCodePass'];
  /** The test's passes in this environment. */
  readonly passes: number;
  /** Its other flaky streaks in the same way, each weighted by its chance of being one, and their failures. */
  readonly knownFlakes: number;
  readonly knownFailures: number;
  /** In how many other ways it flakes. */
  readonly otherFlakyWays: number;
  /** How many of this suite's new failures turned out to be flakes, for each that turned out to be a regression. */
  readonly flakesPerBreak: number;
  /** It ran on a branch or with uncommitted changes, where breakage is usual. */
  readonly unreviewed: boolean;
  /** Other, unrelated tests that began to fail with the same error in the same run, beyond those that chance explains. */
  readonly breadth: number;
  /** Those failures come from one place in the project's code. */
  readonly sharedFrame: boolean;
  /** The test has been caught in other wide, passing failures. */
  readonly struckBefore: boolean;
  /** What else began in the same run. */
  readonly beside?: 'outage' | 'build';
}

/** A flaky test's failure rate is Beta(a, b) before it is seen: mostly tiny, sometimes large. */
export const FLAKE_PRIOR = { a: 0.1, b: 2.7 };
/** A share of flaky failures come in bad spells, in which each failure is followed by another at this rate. */
const SPELL = { share: 0.15, rate: 0.35 };
/** A retry or rerun shares its run's circumstances, so it counts for less than a run of its own. */
const REPEAT_WEIGHT = 0.5;
const KNOWN_FLAKE_WEIGHT = 40;
/** Half of all regressions outlive this many changes of code. */
const REGRESSION_HALF_LIFE = 4;
const OUTAGE = { prior: 0.2, outlivesChange: 0.25, outlivesRun: 0.6 };

/** How much likelier each kind of text is from a regression, and from an outage, than from a flake. */
const WORDING: Readonly<Record<ErrorKind, readonly [regression: number, outage: number]>> = {
  build: [100, 3],
  code: [3, 0.1],
  assertion: [1.5, 0.1],
  other: [1, 0.5],
  blank: [1, 0.5],
  timeout: [0.5, 0.3],
  stale: [0.3, 0.1],
  race: [0.3, 0.3],
  network: [0.3, 5],
  infrastructure: [1, 300],
};

export function chancesOf(facts: Facts): Chances {
  const { sameCodePass, beside, breadth, kind } = facts;
  // A module that does not build makes those that need it fail in misleading ways.
  const [asRegression, asOutage] = WORDING[beside === 'build' && kind === 'infrastructure' ? 'blank' : kind];
  const company = kind === 'blank' || kind === 'infrastructure' ? 100 : 5;

  const flaky = flakeWeight(facts);
  let regression = regressionWeight(facts) * asRegression * Math.min(4 ** breadth, 30);
  let outage = outageWeight(facts) * asOutage * Math.min(8 ** breadth, 150);
  if (beside === 'build') regression *= company;
  if (beside === 'outage') outage *= company;

  // Code that passed before and keeps failing now has not regressed: something outside it has changed.
  if (sameCodePass === 'earlier' && !facts.ended) outage += regression * 0.002;
  if (sameCodePass) regression *= sameCodePass === 'presumed' ? 0.1 : 0;

  const total = regression + flaky + outage;
  return { regression: regression / total, flaky: flaky / total, outage: outage / total };
}

function flakeWeight(facts: Facts): number {
  const a = FLAKE_PRIOR.a + 1 + facts.knownFailures;
  const b = FLAKE_PRIOR.b + facts.passes;
  const further = facts.runs - 1 + facts.repeats * REPEAT_WEIGHT;
  const lasting = (1 - SPELL.share) * chanceOfRun(a, b, further) + SPELL.share * SPELL.rate ** further;
  const onset = facts.flakesPerBreak * Math.max(1, facts.otherFlakyWays) + KNOWN_FLAKE_WEIGHT * facts.knownFlakes;
  return Math.max(Number.MIN_VALUE, onset * lasting);
}

function regressionWeight({ codeChanges, ended, knownFlakes, unreviewed }: Facts): number {
  const lasting = REGRESSION_HALF_LIFE / (REGRESSION_HALF_LIFE + codeChanges);
  const ending = ended ? 1 / (REGRESSION_HALF_LIFE + codeChanges + 1) : 1;
  // A break seldom looks just like the test's own flake.
  const lookalike = 1 / (1 + 2 * Math.min(1, knownFlakes));
  return (unreviewed ? 4 : 1) * lasting * ending * lookalike;
}

function outageWeight({ runs, codeChanges, ended, sharedFrame, struckBefore }: Facts): number {
  const lasting = OUTAGE.outlivesChange ** codeChanges * OUTAGE.outlivesRun ** (runs - 1 - codeChanges);
  const ending = ended ? 1 - OUTAGE.outlivesChange : 1;
  return OUTAGE.prior * lasting * ending * (sharedFrame ? 0.3 : 1) * (struckBefore ? 5 : 1);
}
