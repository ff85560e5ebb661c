import type { HealthReport } from '../../../domain/health/health-report.js';
import type { GridRow } from '../../../domain/health/test-grid.js';

/** The ids of the elements that hold the page's data, each gzipped and in base64. */
export const FINDINGS_ID = 'findings-data';
/** For each suite in turn: a byte for each cell's mark, then a byte for each cell's duration. */
export const CELLS_ID = 'cells-data';
export const ROOT_ID = 'root';

export interface Payload {
  readonly report: HealthReport;
  readonly rows: readonly (readonly GridRow[])[];
}

/** A byte spans 0 to about 3.4 hours in steps of 6.6%. Exact durations would not compress, and would triple the page. */
const STEP = 0.064;

export function packDuration(ms: number): number {
  return Math.min(255, Math.round(Math.log1p(ms) / STEP));
}

export function unpackDuration(byte: number): number {
  return Math.expm1(byte * STEP);
}
