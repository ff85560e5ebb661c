import type { Report } from '../domain/report.js';
import { token } from './token.js';

/** A report file, an archive, or an Allure results folder. */
export interface ReportFile {
  readonly path: string;
  readonly size: number;
  readonly modifiedAt: number;
  /** Moves at every write, even one that restores the size and `modifiedAt`. */
  readonly changedAt?: number;
}

export interface ReadReports {
  /** A digest of the content. */
  readonly digest: string;
  /** One for a plain file, any number for an archive. Unreadable content is a report with a `damaged` problem. */
  readonly reports: readonly Report[];
}

export interface ReportReader {
  /** The candidates at an absolute file, folder or glob, in natural name order; none when nothing is there. */
  find(location: string): Promise<readonly ReportFile[]>;
  /** Tells the format by content. */
  read(file: ReportFile, signal?: AbortSignal): Promise<ReadReports>;
  /** Gives `use` a `read` that is faster when asked for the coming files in about this order. */
  readAhead<T>(coming: readonly ReportFile[], use: (read: ReportReader['read']) => Promise<T>): Promise<T>;
  /** Makes the reports of one run count once: drops foreign files beside real reports, and a run's second format. */
  combine(reports: readonly Report[]): readonly Report[];
}

export const REPORT_READER = token<ReportReader>('ReportReader');
