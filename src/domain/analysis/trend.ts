import { refOf, type TestRun } from '../run.js';
import type { Totals } from '../test-case.js';
import { findRise } from './change-point.js';
import type { Trend, TrendPoint } from './findings.js';
import { sumOf } from './statistics.js';

const LEAST_RUNS = 3;
const SIGNIFICANT = 0.05;

export function passRateOf(totals: readonly Totals[]): number | undefined {
  const passed = sumOf(totals, (one) => one.passed);
  const executed = passed + sumOf(totals, (one) => one.failed);
  // Rounded down, so that a failure never reads as none.
  return executed > 0 ? Math.floor((passed * 1e6) / executed) / 1e6 : undefined;
}

/** `runs` are full runs, oldest first. */
export function trendOf(suite: string, runs: readonly TestRun[]): Trend {
  const points = runs.map((run): TrendPoint => {
    const { outcome, totals, durationMs } = run;
    return { run: refOf(run), outcome, totals, durationMs, passRate: passRateOf([totals]) };
  });
  const overall = {
    suite,
    points,
    passRate: passRateOf(runs.map(({ totals }) => totals)),
    greenRuns: runs.filter(({ outcome }) => outcome === 'passed').length,
  };
  const rated = points.filter(({ passRate }) => passRate !== undefined);
  const [clearest] = (['improving', 'declining'] as const)
    .flatMap((direction) => {
      const rise = findRise(
        rated.map(({ passRate }) => (direction === 'improving' ? passRate! : -passRate!)),
        LEAST_RUNS,
      );
      return rise && rise.p <= SIGNIFICANT ? [{ direction, ...rise }] : [];
    })
    .sort((a, b) => b.at - a.at);
  if (!clearest) return { ...overall, direction: 'steady' };
  const rate = (from: number, to?: number): number => passRateOf(rated.slice(from, to).map(({ totals }) => totals))!;
  const change = { since: rated[clearest.at]!.run, before: rate(0, clearest.at), after: rate(clearest.at) };
  return { ...overall, direction: clearest.direction, change };
}
