import { outcomeOf } from './outcome.js';
import type { Problem, Report } from './report.js';
import { totalsOf } from './test-case.js';
import { duration } from './text.js';

/** How a suite's process ended. */
export type Ending =
  | { readonly kind: 'exited'; readonly code: number }
  | { readonly kind: 'killed'; readonly signal: string }
  | { readonly kind: 'timed-out'; readonly afterMs: number }
  | { readonly kind: 'cancelled' };

export function succeeded(ending: Ending): boolean {
  return ending.kind === 'exited' && ending.code === 0;
}

/** Completes "The command …". */
export function endingText(ending: Ending): string {
  switch (ending.kind) {
    case 'exited':
      return `exited with code ${ending.code}`;
    case 'killed':
      return `was killed by ${ending.signal}`;
    case 'timed-out':
      return `was stopped at its time limit of ${duration(ending.afterMs)}`;
    case 'cancelled':
      return 'was cancelled';
  }
}

/** Shells report a child that a signal killed as 128 plus the signal's number. */
const SIGNAL_CODES = new Set([130, 134, 137, 139, 143]);

/**
 * What the reports cannot say of themselves: that they are missing, or that the process disagrees with them.
 * `missing` completes "The command exited and …".
 */
export function problemsOfEnding(ending: Ending, reports: readonly Report[], missing = 'wrote no report'): Problem[] {
  const ended = `The command ${endingText(ending)}`;
  if (ending.kind === 'killed') return [{ kind: 'crashed', message: `${ended}.` }];
  if (ending.kind !== 'exited') return [{ kind: ending.kind, message: `${ended}.` }];
  if (reports.length === 0) {
    return [{ kind: ending.code === 0 ? 'damaged' : 'crashed', message: `${ended} and ${missing}.` }];
  }
  const totals = totalsOf(reports.flatMap((report) => report.cases));
  const problems = reports.flatMap((report) => report.problems);
  if (ending.code === 0 || outcomeOf(totals, problems) !== 'passed') return [];
  const kind = SIGNAL_CODES.has(ending.code) ? 'crashed' : 'failed';
  return [{ kind, message: `${ended}, though its report shows no failed test.` }];
}
