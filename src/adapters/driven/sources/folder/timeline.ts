import { groupBy } from '../../../../domain/intake/grouping.js';
import { labelOf, naturally, numbersIn, patternOf } from '../../../../domain/intake/path-facts.js';
import type { Arrival } from './arrivals.js';
import type { FileMark } from './ledger.js';
import type { Listed } from './listing.js';

/** A timestamp in local time, read as UTC, is ahead by at most this. */
const WIDEST_ZONE_MS = 14 * 3_600_000;

export interface Timeline {
  /** When the files' run started, given what the reports say and the start of the stored run that they join. */
  date(files: readonly Arrival[], startedAt: number | undefined, joined: number | undefined): number;
}

/** What gives a file its place in a series: the build in its path, else the path up to its last numbered name. */
function stemOf(path: string): string | undefined {
  const names = path.split('/');
  const numbered = (): string =>
    names.slice(0, names.findLastIndex((name) => numbersIn(name).length > 0) + 1).join('/');
  return labelOf({ path }) || numbered() || undefined;
}

/** Dates runs so that undated ones keep the order of their numbers, whatever a checkout or a copy did to the files' dates. */
export function createTimeline(files: readonly Listed[], marks: ReadonlyMap<string, FileMark>): Timeline {
  const dates = new Map<string, number | undefined>();
  for (const { path, name } of files) {
    const stem = stemOf(path);
    if (stem) dates.set(stem, dates.get(stem) ?? marks.get(name)?.at);
  }
  const ordered = [...dates.keys()].map((stem) => ({ stem, numbers: numbersIn(stem).join(' ') }));
  ordered.sort((a, b) => naturally(a.numbers, b.numbers) || naturally(a.stem, b.stem));
  const series = groupBy(
    ordered.map(({ stem }) => stem),
    patternOf,
  );
  const positions = new Map([...series.values()].flatMap((stems) => stems.map((stem, i) => [stem, i] as const)));

  function amongNeighbours(stem: string, at: number): number {
    const stems = series.get(patternOf(stem))!;
    const nearest = (step: number): number | undefined => {
      // Runs arrive in order, so a dated neighbour is close by if there is one.
      for (let i = positions.get(stem)! + step, tries = 0; stems[i] && tries < 100; i += step, tries++) {
        const date = dates.get(stems[i]!);
        if (date !== undefined) return date;
      }
      return undefined;
    };
    return Math.min(Math.max(at, (dates.get(stem) ?? nearest(-1) ?? -Infinity) + 1), (nearest(1) ?? Infinity) - 1);
  }

  return {
    date(arrivals, startedAt, joined) {
      const { path, named } = arrivals[0]!;
      const writtenAt = Math.floor(arrivals.reduce((last, { modifiedAt }) => Math.max(last, modifiedAt), 0));
      const stem = stemOf(path);
      const isAhead = startedAt !== undefined && startedAt > writtenAt && startedAt - writtenAt <= WIDEST_ZONE_MS;
      const stated = isAhead ? undefined : (startedAt ?? named.date);
      if (joined !== undefined) return Math.min(joined, stated ?? joined);

      // What overwrites a report comes after it, even when it is an older report put back.
      const replaced = arrivals.reduce((last, { overwrote }) => Math.max(last, overwrote?.at ?? 0), 0);
      let at = stated ?? writtenAt;
      if (replaced > 0 && at <= replaced) at = Math.max(replaced + 1, writtenAt);
      else if (stated === undefined && stem && replaced === 0) at = amongNeighbours(stem, at);
      for (const file of arrivals) dates.set(stemOf(file.path) ?? '', at);
      return at;
    },
  };
}
