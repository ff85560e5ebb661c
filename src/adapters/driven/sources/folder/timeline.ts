import type { Rank } from '../../../../domain/intake/order.js';
import type { Arrival } from './arrivals.js';
import type { FileMark } from './ledger.js';

/** A timestamp in local time, read as UTC, is off by at most this. */
export const WIDEST_ZONE_MS = 14 * 3_600_000;

export interface Timeline {
  /** When the files' run started, given what the reports say and the start of the stored run that they join. */
  date(files: readonly Arrival[], rank: Rank | undefined, startedAt?: number, joined?: number): number;
}

interface Dated {
  readonly position: string;
  readonly at: number;
}

/**
 * Dates runs so that undated ones keep the order of their numbers, whatever a checkout or a copy did to the files' dates.
 * `marks` are those of the files that are still there: once a folder is emptied, its numbers may start again.
 */
export function createTimeline(marks: Iterable<FileMark>): Timeline {
  const series = new Map<string, Dated[]>();
  const runsOf = ([name]: Rank): Dated[] => series.getOrInsertComputed(name, (): Dated[] => []);
  for (const { rank, at } of marks) if (rank) runsOf(rank).push({ position: rank[1], at: at! });
  for (const runs of series.values())
    runs.sort((a, b) => (a.position === b.position ? a.at - b.at : a.position < b.position ? -1 : 1));

  return {
    date(arrivals, rank, startedAt, joined) {
      const writtenAt = Math.floor(arrivals.reduce((last, { modifiedAt }) => Math.max(last, modifiedAt), 0));
      const isAhead = startedAt !== undefined && startedAt > writtenAt && startedAt - writtenAt <= WIDEST_ZONE_MS;
      const stated = isAhead ? undefined : (startedAt ?? arrivals[0]!.named.date);
      if (joined !== undefined) return Math.min(joined, stated ?? joined);

      const runs = rank ? runsOf(rank) : [];
      // Runs mostly arrive in order, so the search from the end is short.
      const next = runs.findLastIndex(({ position }) => position <= rank![1]) + 1;
      // What overwrites a report comes after it, even when it is an older report put back.
      const replaced = arrivals.reduce((last, { overwrote }) => Math.max(last, overwrote?.at ?? 0), 0);
      let at = stated ?? writtenAt;
      if (replaced > 0 && at <= replaced) at = Math.max(replaced + 1, writtenAt);
      else if (stated === undefined && replaced === 0)
        at = Math.min(Math.max(at, (runs[next - 1]?.at ?? -Infinity) + 1), (runs[next]?.at ?? Infinity) - 1);
      if (rank) runs.splice(next, 0, { position: rank[1], at });
      return at;
    },
  };
}
