import { isOutside, type ErrorKind } from './error-kind.js';
import type { Chances, Explanation } from './findings.js';
import { chanceOfRun } from './statistics.js';
import type { Streak } from './streaks.js';

/** All that bears on one streak of failures. docs/verdicts.md gives the reasons for the weights. */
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
  /** It ran on a branch or with uncommitted changes, where breakage is usual. */
  readonly unreviewed: boolean;
  /** No full run has shown it. */
  readonly onlyFiltered: boolean;
  /** Those of its Wave. */
  readonly breadth: number;
  readonly sharedFrame: boolean;

  // The rest is learnt from other streaks, once each has been judged by itself.
  /** What else began in the same run. */
  beside?: 'outage' | 'build';
  /** The test's other flaky streaks in the same way, each weighted by its chance of being one, and their failures. */
  knownFlakes: number;
  knownFailures: number;
  /** Its other streaks in the same way on the home branch, each weighted by its chance of being a regression. */
  knownBreaks: number;
  otherFlakyWays: number;
  /** The test has been caught in other wide, passing failures. */
  struckBefore: boolean;
  /** The odds that a failure in a new way is a flake and not a break, before anything else is known of it. */
  flakesPerBreak?: number;
}

/** How many of a suite's new failures turned out to be flakes, and how many breaks. */
export interface Habits {
  readonly flakes: number;
  readonly breaks: number;
}

/** What is expected of a suite before it shows its habits. Passes of the test lower it. */
const EXPECTED = { flakesPerBreak: 1.4, halvedByPasses: 20 };
/** A flake's rate is Beta(failures, passes + this): tiny rates are as likely as large ones, and few are near 1. */
export const PRIOR_PASSES = 2;
/** A share of flaky failures come in bad spells, in which each failure is followed by another at this rate. */
const SPELL = { share: 0.1, rate: 0.25 };
/** A test breaks about once in so many runs. */
const RUNS_PER_BREAK = 500;
/** A break that was fixed shows again once in so many runs of other branches, which may lack the fix. */
const RUNS_PER_RELAPSE = 50;
/** Half of all regressions outlive this many changes of code. */
const REGRESSION_HALF_LIFE = 4;
const OUTAGE = { prior: 0.2, outlivesChange: 0.25, outlivesRun: 0.6 };
const LEAST_DOUBT = 0.01;
const UNPROVEN_DOUBT = 0.12;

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

export function isKnownFlake({ knownFlakes }: Facts): boolean {
  return knownFlakes >= 0.5;
}

export function flakesPerBreak({ flakes, breaks }: Habits, passes: number): number {
  return (flakes + EXPECTED.flakesPerBreak / (1 + passes / EXPECTED.halvedByPasses)) / (breaks + 1);
}

export function chancesOf(facts: Facts): Chances {
  const { sameCodePass, beside, breadth, kind } = facts;
  // A module that does not build makes those that need it fail in misleading ways.
  const [asRegression, asOutage] = WORDING[beside === 'build' && kind === 'infrastructure' ? 'blank' : kind];
  const company = kind === 'blank' || kind === 'infrastructure' ? 1000 : 5;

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

/** The model is simple and the world is not, so confidence stops short where the evidence is of a weak sort. */
export function confidenceIn(explanation: Explanation, chances: Chances, facts: Facts): number {
  let doubt = 0;
  if (explanation === 'flaky' && !facts.sameCodePass) doubt = UNPROVEN_DOUBT / Math.max(1, facts.knownFlakes);
  // A long outage looks just like a break until the old commit is run again.
  if (explanation === 'regression' && isOutside(facts.kind)) doubt = UNPROVEN_DOUBT;
  return Math.min(chances[explanation], 1 - Math.max(LEAST_DOUBT, doubt));
}

function flakeWeight(facts: Facts): number {
  const a = 1 + facts.knownFailures;
  const b = PRIOR_PASSES + facts.passes;
  const further = facts.runs - 1;
  const lasting = (1 - SPELL.share) * chanceOfRun(a, b, further) + SPELL.share * SPELL.rate ** further;
  // Old passes do not show that a new flake is a rare one, so only a known flake's record applies to reruns.
  const repeating = chanceOfRun(
    a + further,
    PRIOR_PASSES + facts.passes * Math.min(1, facts.knownFlakes),
    facts.repeats,
  );
  const onset =
    (facts.flakesPerBreak ?? 1) * Math.max(1, facts.otherFlakyWays) + (RUNS_PER_BREAK * facts.knownFlakes) / (a + b);
  return Math.max(Number.MIN_VALUE, onset * lasting * repeating);
}

function regressionWeight({ kind, codeChanges, ended, passes, knownFlakes, knownBreaks, unreviewed }: Facts): number {
  const lasting = REGRESSION_HALF_LIFE / (REGRESSION_HALF_LIFE + codeChanges);
  const ending = ended ? 1 / (REGRESSION_HALF_LIFE + codeChanges + 1) : 1;
  // A break seldom looks just like the test's own flake.
  const lookalike = kind === 'blank' ? 1 : 1 / (1 + 2 * Math.min(1, knownFlakes));
  const relapse = (Math.min(1, knownBreaks) * RUNS_PER_BREAK) / RUNS_PER_RELAPSE;
  // Without a pass elsewhere, nothing points at the change.
  return (unreviewed && passes > 0 ? 4 * (lookalike + relapse) : lookalike) * lasting * ending;
}

function outageWeight({ runs, codeChanges, ended, sharedFrame, struckBefore }: Facts): number {
  const lasting = OUTAGE.outlivesChange ** codeChanges * OUTAGE.outlivesRun ** (runs - 1 - codeChanges);
  const ending = ended ? 1 - OUTAGE.outlivesChange : 1;
  return OUTAGE.prior * lasting * ending * (sharedFrame ? 0.3 : 1) * (struckBefore ? 5 : 1);
}
