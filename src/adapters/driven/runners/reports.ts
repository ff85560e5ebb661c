import type { Report } from '../../../domain/report.js';
import type { ReportFile, ReportReader } from '../../../ports/report-reader.js';

/** Takes no signal: a cancelled run keeps the results that it had. */
export async function readReports(reader: ReportReader, files: readonly ReportFile[]): Promise<readonly Report[]> {
  const reports: Report[] = [];
  for (const file of files) reports.push(...(await reader.read(file)).reports);
  return reader.combine(reports);
}
