import type { FileCoverage, Metric } from '../../../../domain/coverage.js';
import type { CoverageCount } from '../../../../domain/run.js';
import { someOf } from '../../../../domain/text.js';
import { detached } from '../strings.js';

const MOST_RANGES = 8;

/** One source file's items by metric. An item that is told twice counts once, and is covered if either says so. */
export class FileTally {
  private readonly items: Partial<Record<Metric, Map<string | number, boolean>>> = {};
  /** For formats that give only counts. */
  readonly stated: Partial<Record<Metric, CoverageCount>> = {};

  mark(metric: Metric, key: string | number, isCovered: boolean): void {
    const items = (this.items[metric] ??= new Map());
    if (!items.get(key)) items.set(typeof key === 'string' ? detached(key) : key, isCovered);
  }

  result(file: string): FileCoverage {
    const counted = Object.entries(this.items).map(([metric, items]): [string, CoverageCount] => [
      metric,
      { covered: [...items.values()].filter(Boolean).length, total: items.size },
    ]);
    return { file, ...this.stated, ...Object.fromEntries(counted), uncoveredLines: this.uncoveredLines() };
  }

  /** Lines that hold no code do not break a range. */
  private uncoveredLines(): string | undefined {
    const ranges: number[][] = [];
    let open: number[] | undefined;
    for (const [line, isCovered] of [...(this.items.lines ?? [])].sort(([a], [b]) => +a - +b)) {
      if (isCovered) open = undefined;
      else if (open) open[1] = +line;
      else ranges.push((open = [+line]));
    }
    return (
      someOf(
        ranges.map((range) => range.join('-')),
        MOST_RANGES,
      ) || undefined
    );
  }
}

export class Tally {
  format = 'unknown';
  private readonly files = new Map<string, FileTally>();

  file(path: string): FileTally {
    const name = path.replaceAll('\\', '/');
    if (!this.files.has(name)) this.files.set(detached(name), new FileTally());
    return this.files.get(name)!;
  }

  results(): FileCoverage[] {
    return [...this.files].map(([file, tally]) => tally.result(file));
  }
}
