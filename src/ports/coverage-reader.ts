import type { Coverage } from '../domain/coverage.js';
import type { ReportFile } from './report-reader.js';
import { token } from './token.js';

export interface CoverageReader {
  /** The file itself, or the coverage reports under a project's folder: the latest first, and one for each folder. */
  find(location: string): Promise<readonly ReportFile[]>;
  /** Tells the format by content. Throws a WhyredError for a damaged, empty or unknown file. */
  read(path: string, signal?: AbortSignal): Promise<Coverage>;
}

export const COVERAGE_READER = token<CoverageReader>('CoverageReader');
