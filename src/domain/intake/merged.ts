import type { Report } from '../report.js';
import { baseId } from '../test-case.js';

/** Whether a file's name says that a tool made it of other reports. */
export function isMerged(path: string): boolean {
  return /(?<![a-z])(?:merged?|combined|aggregated?)(?![a-z])/i.test(path);
}

/** A merged report beside its sources keeps only what they lack, so that no test counts twice and no failure is lost. */
export function withoutMergedTests(reports: readonly Report[]): readonly Report[] {
  const sources = reports.filter(({ file }) => !isMerged(file));
  if (sources.length === reports.length) return reports;
  const failed = new Map<string, boolean>();
  for (const test of sources.flatMap(({ cases }) => cases))
    failed.set(baseId(test), failed.get(baseId(test)) || !!test.error);
  return reports.map((report) => {
    if (!isMerged(report.file)) return report;
    const cases = report.cases.filter(
      (test) => !failed.has(baseId(test)) || (test.status === 'failed' && !failed.get(baseId(test))),
    );
    return { ...report, cases };
  });
}
