import type { Verdict } from '../../../../domain/analysis/findings.js';
import type { HealthReport, SuiteHealth } from '../../../../domain/health/health-report.js';
import { hasError, MARKS, type GridRow, type Mark } from '../../../../domain/health/test-grid.js';
import { CELLS_ID, FINDINGS_ID, unpackDuration, unpackPayload } from '../payload.js';

/** Where the grid lists a test: under its verdict, among those that failed some other time, or with the steady ones. */
export type Group = Verdict | 'earlier' | 'steady';

export interface Test extends GridRow {
  readonly group: Group;
  readonly marks: Uint8Array;
  readonly packedDurations: Uint8Array;
}

export interface Suite extends SuiteHealth {
  /** Those with findings first, in the findings' order. */
  readonly tests: readonly Test[];
  readonly testsById: ReadonlyMap<string, Test>;
}

export interface Data extends HealthReport {
  readonly suites: readonly Suite[];
}

async function inflated(elementId: string): Promise<Response> {
  const text = atob(document.getElementById(elementId)!.textContent);
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')));
}

export async function loadData(): Promise<Data> {
  const [{ report, rows }, cells] = await Promise.all([
    inflated(FINDINGS_ID).then(async (response) => unpackPayload(await response.text())),
    inflated(CELLS_ID).then((response) => response.arrayBuffer()),
  ]);
  let offset = 0;
  const suites = report.suites.map((suite, i) => {
    const size = 2 * rows[i]!.length * suite.runs.length;
    offset += size;
    return withTests(suite, rows[i]!, new Uint8Array(cells, offset - size, size));
  });
  return { ...report, suites };
}

function withTests(suite: SuiteHealth, rows: readonly GridRow[], cells: Uint8Array): Suite {
  const groups = new Map<string, Group>();
  const place = (ids: readonly string[], group: Group): void =>
    ids.forEach((id) => groups.has(id) || groups.set(id, group));
  const others = suite.findings.filter(({ verdict }) => verdict !== 'flaky');
  const outages = suite.causes.filter(({ kind }) => kind === 'outage');
  // Two tests of each finding come first, so that a wide one does not hide the rest.
  for (const { tests, verdict } of others) place(tests.slice(0, 2), verdict);
  for (const { tests, verdict } of others) place(tests, verdict);
  for (const { id } of suite.flakes) place([id], 'flaky');
  for (const { tests } of suite.findings) place(tests, 'flaky');
  for (const { tests } of outages) place(tests, 'outage');
  for (const { tests } of suite.causes) place(tests, 'earlier');

  const width = suite.runs.length;
  const cellsOf = (row: number): Uint8Array => cells.subarray(row * width, (row + 1) * width);
  const all = rows.map((row, i): Test => {
    const group = groups.get(row.id) ?? (row.causes ? 'earlier' : 'steady');
    return { ...row, group, marks: cellsOf(i), packedDurations: cellsOf(rows.length + i) };
  });
  const testsById = new Map(all.map((test) => [test.id, test]));
  const placed = [...groups.keys()].flatMap((id) => testsById.get(id) ?? []);
  return { ...suite, testsById, tests: [...placed, ...all.filter(({ id }) => !groups.has(id))] };
}

export function marksOf(test: Test): Mark[] {
  return Array.from(test.marks, (code) => MARKS[code]!);
}

/** For each run, the index of the cause that the test failed with. */
export function causesOf(test: Test): (number | undefined)[] {
  let next = 0;
  return marksOf(test).map((mark) => (hasError(mark) ? test.causes?.[next++] : undefined));
}

/** An id is `classname::name`, and a class name may hold `::` itself. */
export function splitId(id: string): { readonly place: string; readonly name: string } {
  const at = id.lastIndexOf('::');
  return at < 0 || at === id.length - 2 ? { place: '', name: id } : { place: id.slice(0, at), name: id.slice(at + 2) };
}

/** Of passes alone: a failure's duration tells of its time-out or early exit, not of the test's pace. */
export function durationsOf(test: Test): (number | undefined)[] {
  return marksOf(test).map((mark, run) => (mark === 'passed' ? unpackDuration(test.packedDurations[run]!) : undefined));
}
