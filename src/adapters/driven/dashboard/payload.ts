import type { HealthReport } from '../../../domain/health/health-report.js';
import type { GridRow } from '../../../domain/health/test-grid.js';

/** The ids of the elements that hold the page's data, each gzipped and in base64. */
export const FINDINGS_ID = 'findings-data';
/** For each suite in turn: a byte for each cell's mark, then a byte for each cell's duration. */
export const CELLS_ID = 'cells-data';
export const ROOT_ID = 'root';

interface Payload {
  readonly report: HealthReport;
  readonly rows: readonly (readonly GridRow[])[];
}

/** Writes each distinct string once. Ids and messages recur too far apart for gzip to notice. */
export function packPayload(payload: Payload): string {
  const places = new Map<string, string>();
  const body = JSON.stringify(payload, (_key, value: unknown) =>
    typeof value === 'string' ? places.getOrInsertComputed(value, () => String(places.size)) : value,
  );
  return `${JSON.stringify([...places.keys()])}\n${body}`;
}

export function unpackPayload(text: string): Payload {
  const [table, body] = text.split('\n') as [string, string];
  const strings = JSON.parse(table) as string[];
  return JSON.parse(body, (_key, value: unknown) => (typeof value === 'string' ? strings[Number(value)] : value));
}

/** A byte spans 0 to about 3.4 hours in steps of 6.6%. Exact durations would not compress, and would triple the page. */
const STEP = 0.064;

export function packDuration(ms: number): number {
  return Math.min(255, Math.round(Math.log1p(ms) / STEP));
}

export function unpackDuration(byte: number): number {
  return Math.expm1(byte * STEP);
}
