import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Report } from '../../../domain/report.js';
import type { ReportFile } from '../../../ports/report-reader.js';
import type { RunnerContext } from '../formats/format.js';
import { readJsonReport } from '../formats/report-reader.js';
import type { Session } from './driver.js';

/** The report that a runner was told to write to a new path, if it did. */
export async function reportAt(path: string, context: RunnerContext): Promise<Report[]> {
  return existsSync(path) ? [await readJsonReport(path, context)] : [];
}

const stamp = ({ path, size, modifiedAt }: ReportFile): string => `${modifiedAt} ${size} ${path}`;

/** Notes what is at a location in the project. The function that it returns reads what has been written since. */
export async function watchReports(
  { reader, request }: Session,
  location: string | undefined,
): Promise<() => Promise<{ reports: readonly Report[]; stale: number }>> {
  const find = async (): Promise<readonly ReportFile[]> =>
    location ? reader.find(resolve(request.cwd, location)) : [];
  const before = new Set((await find()).map(stamp));
  return async () => {
    const found = await find();
    const fresh = found.filter((file) => !before.has(stamp(file)));
    const reports: Report[] = [];
    // No signal is passed: a cancelled run keeps the results that it had.
    for (const file of fresh) reports.push(...(await reader.read(file)).reports);
    return { reports: reader.combine(reports), stale: found.length - fresh.length };
  };
}
