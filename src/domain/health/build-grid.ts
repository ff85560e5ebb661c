import { FAILED, FLAKY, PASSED, SKIPPED } from '../history.js';
import type { TestError } from '../test-case.js';
import { VERDICT_OF_CAUSE, type SuiteHealth } from './health-report.js';
import { keptError, type SuiteFindings } from './suite-health.js';
import { MARKS, type Mark, type TestGrid } from './test-grid.js';

const MARK_OF_STATUS: number[] = [];
MARK_OF_STATUS[PASSED] = MARKS.indexOf('passed');
MARK_OF_STATUS[SKIPPED] = MARKS.indexOf('skipped');
MARK_OF_STATUS[FLAKY] = MARKS.indexOf('retried');
MARK_OF_STATUS[FAILED] = MARKS.indexOf('undecided');

export function buildGrid({ history, triage, clusters }: SuiteFindings, suite: SuiteHealth): TestGrid {
  const runs = history.runs.filter(({ run }) => run.scope === 'full');
  const rowOfTest = new Int32Array(history.tests.size).fill(-1);
  const rows: { id: string; causes?: number[]; lastError?: TestError }[] = [];
  for (const { tests } of runs.toReversed()) {
    for (const test of tests) {
      if (rowOfTest[test]! < 0) rowOfTest[test] = rows.push({ id: history.tests.idOf(test) }) - 1;
    }
  }
  const cellOf = (test: number, column: number): number => rowOfTest[test]! * runs.length + column;

  const marks = new Uint8Array(rows.length * runs.length);
  const durations = new Float32Array(marks.length);
  runs.forEach((packed, column) => {
    for (let i = 0; i < packed.tests.length; i++) {
      const cell = cellOf(packed.tests[i]!, column);
      marks[cell] = MARK_OF_STATUS[packed.statuses[i]!]!;
      durations[cell] = packed.durations[i]!;
    }
  });
  const markFailure = (cell: number, mark: Mark): void => {
    if (marks[cell] !== MARK_OF_STATUS[FLAKY]) marks[cell] = MARKS.indexOf(mark);
  };

  const columns = new Map(runs.map((packed, column) => [packed, column]));
  const causeOfCell = new Map<number, number>();
  clusters.forEach(({ kind, cells }, index) => {
    const placed = cells.flatMap(({ at, test }) => {
      const column = columns.get(history.runs[at]!);
      return column === undefined ? [] : { cell: cellOf(test, column), run: suite.runs[column]! };
    });
    const elsewhere = kind === 'defect' && placed.every(({ run }) => run.aside && run.branch !== triage.run.branch);
    for (const { cell } of placed) {
      causeOfCell.set(cell, index);
      markFailure(cell, elsewhere ? 'branch' : VERDICT_OF_CAUSE[kind]);
    }
  });
  // The last column shows triage's verdicts, which are more guarded than the clusters' kinds.
  for (const { id, verdict } of triage.failures) {
    markFailure(cellOf(history.tests.numberOf(id)!, runs.length - 1), verdict);
  }

  runs.forEach(({ failures }, column) => {
    for (const { test } of failures) {
      (rows[rowOfTest[test]!]!.causes ??= []).push(causeOfCell.get(cellOf(test, column)) ?? -1);
    }
  });
  let rank = 0;
  for (const { test, error } of runs.toReversed().flatMap(({ failures }) => failures)) {
    rows[rowOfTest[test]!]!.lastError ??= keptError(error, rank++);
  }
  return { rows, marks, durations };
}
