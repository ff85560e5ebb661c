import { token } from '../../../ports/token.js';
import type { Work } from '../../../ports/work.js';

/** Brings the store up to date with the report sources. */
export interface Intake {
  /**
   * Imports what is new in the report folders and, when asked, in CI. It is quick when nothing is new, and parallel
   * calls share one pass. What it assumed or could not fetch becomes a note.
   */
  catchUp(work: Work, options?: { readonly remote?: boolean }): Promise<void>;
  /** Runs `produce`, whose caller stores the run itself, and keeps the reports that it leaves from being imported. */
  withOwnReports<T>(locations: readonly string[], produce: () => Promise<T>): Promise<T>;
}

export const INTAKE = token<Intake>('Intake');
