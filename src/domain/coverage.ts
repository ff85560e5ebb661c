import type { CoverageCount } from './run.js';

export const METRICS = ['lines', 'statements', 'functions', 'branches'] as const;
export type Metric = (typeof METRICS)[number];

/** A metric that the format does not measure is absent. */
export type CoverageCounts = Readonly<Partial<Record<Metric, CoverageCount>>>;

export interface FileCoverage extends CoverageCounts {
  readonly file: string;
  /** Such as "12-18, 40", when the format has lines. */
  readonly uncoveredLines?: string;
}

export interface Coverage {
  readonly file: string;
  readonly format: string;
  readonly totals: CoverageCounts;
  readonly files: readonly FileCoverage[];
}

export function sumOf(parts: readonly CoverageCounts[]): CoverageCounts {
  const sum: Partial<Record<Metric, CoverageCount>> = {};
  for (const part of parts) {
    for (const metric of METRICS) {
      const [count, { covered, total } = { covered: 0, total: 0 }] = [part[metric], sum[metric]];
      if (count) sum[metric] = { covered: covered + count.covered, total: total + count.total };
    }
  }
  return sum;
}

/** The files with lines left to cover: the lowest share first, and among equals the larger. */
export function leastCovered(files: readonly FileCoverage[]): FileCoverage[] {
  const share = ({ lines }: FileCoverage): number => lines!.covered / lines!.total;
  return files
    .filter(({ lines }) => lines && lines.covered < lines.total)
    .sort((a, b) => share(a) - share(b) || b.lines!.total - a.lines!.total);
}
