import type { Problem } from './report.js';
import type { Totals } from './test-case.js';

export type Outcome = 'passed' | 'failed' | 'empty' | 'damaged' | 'crashed' | 'timed-out' | 'cancelled';

const WORST_FIRST = ['cancelled', 'timed-out', 'crashed', 'damaged', 'failed'] as const;

/** The only place that may call a run passed. */
export function outcomeOf(totals: Totals, problems: readonly Problem[]): Outcome {
  const worst = WORST_FIRST.find((kind) => problems.some((problem) => problem.kind === kind));
  if (worst) return worst;
  if (totals.failed > 0) return 'failed';
  return totals.passed > 0 ? 'passed' : 'empty';
}
