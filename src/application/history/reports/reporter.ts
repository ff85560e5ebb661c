import type { HealthReport } from '../../../domain/health/health-report.js';
import type { TestGrid } from '../../../domain/health/test-grid.js';
import { token } from '../../../ports/token.js';
import type { Work } from '../../../ports/work.js';
import type { Selection } from '../history-reader.js';

export interface Reporter {
  /** Imports what is new, then reports on the selected run of each suite. With no runs at all, the report says so. */
  report(selection: Selection, work: Work): Promise<{ readonly report: HealthReport; grids(): readonly TestGrid[] }>;
}

export const REPORTER = token<Reporter>('Reporter');
