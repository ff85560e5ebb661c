import { FAILED, FLAKY, PASSED, SKIPPED, type Failure } from '../history.js';
import type { TestError } from '../test-case.js';
import { VERDICT_OF_CAUSE, type SuiteHealth } from './health-report.js';
import { keptError, type SuiteFindings } from './suite-health.js';
import { MARKS, type Mark, type TestGrid } from './test-grid.js';

const MARK_OF_STATUS: number[] = [];
MARK_OF_STATUS[PASSED] = MARKS.indexOf('passed');
MARK_OF_STATUS[SKIPPED] = MARKS.indexOf('skipped');
MARK_OF_STATUS[FLAKY] = MARKS.indexOf('retried');
MARK_OF_STATUS[FAILED] = MARKS.indexOf('undecided');

export function buildGrid({ runs, directory, triage, clusters, causeOf }: SuiteFindings, suite: SuiteHealth): TestGrid {
  const rowOfTest = new Int32Array(directory.size).fill(-1);
  const rows: { id: string; causes?: number[]; lastError?: TestError }[] = [];
  for (const { tests } of runs.toReversed()) {
    for (const test of tests) if (rowOfTest[test]! < 0) rowOfTest[test] = rows.push({ id: directory.idOf(test) }) - 1;
  }

  const verdicts = new Map(triage.failures.map(({ id, verdict }) => [id, verdict]));
  const markOf = (failure: Failure, column: number): Mark => {
    if (column === runs.length - 1) return verdicts.get(directory.idOf(failure.test)) ?? 'undecided';
    const cluster = clusters[causeOf.get(failure) ?? -1];
    const run = suite.runs[column]!;
    if (
      cluster?.kind === 'defect' &&
      run.aside &&
      cluster.firstSeen.branch === run.branch &&
      run.branch !== triage.run.branch
    )
      return 'branch';
    return cluster ? VERDICT_OF_CAUSE[cluster.kind] : 'undecided';
  };

  const marks = new Uint8Array(rows.length * runs.length);
  const durations = new Float32Array(marks.length);
  runs.forEach((packed, column) => {
    const cellOf = (test: number): number => rowOfTest[test]! * runs.length + column;
    for (let i = 0; i < packed.tests.length; i++) {
      const cell = cellOf(packed.tests[i]!);
      marks[cell] = MARK_OF_STATUS[packed.statuses[i]!]!;
      durations[cell] = packed.durations[i]!;
    }
    for (const failure of packed.failures) {
      if (failure.status === 'failed') marks[cellOf(failure.test)] = MARKS.indexOf(markOf(failure, column));
      const row = rows[rowOfTest[failure.test]!]!;
      (row.causes ??= []).push(causeOf.get(failure) ?? -1);
    }
  });

  let rank = 0;
  for (const { test, error } of runs.toReversed().flatMap(({ failures }) => failures)) {
    rows[rowOfTest[test]!]!.lastError ??= keptError(error, rank++);
  }
  return { rows, marks, durations };
}
