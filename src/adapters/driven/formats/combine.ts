import type { Report } from '../../../domain/report.js';

export function combine(reports: readonly Report[]): readonly Report[] {
  const real = reports.filter((report) => !report.foreign);
  return real.length ? real : reports;
}
