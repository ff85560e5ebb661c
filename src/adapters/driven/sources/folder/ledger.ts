import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { Rank } from '../../../../domain/intake/order.js';
import { fileMarkPrefix, type Marks } from '../../../../ports/history-store.js';
import type { ReportFile } from '../../../../ports/report-reader.js';
import type { Receiver } from '../../../../ports/report-source.js';

/** What became of a file when it was last read. */
export interface FileMark {
  readonly size: number;
  readonly modifiedAt: number;
  readonly changedAt?: number;
  readonly digest?: string;
  /** Who stored its run, if not the folder scan. */
  readonly by?: 'runner' | 'import';
  /** The key of its run, and that run's start. Absent for a copy and for a file that is no report. */
  readonly run?: string;
  readonly at?: number;
  /** The build that its path names, and its run's place in a numbered series. */
  readonly label?: string;
  readonly rank?: Rank;
  /** Its run's suite and the build in its path, then also what its properties say: where late files look for their run. */
  readonly kin?: readonly [string, string];
  /** The last full run, when its run overwrote that one's files, and whether it overwrote only a few. */
  readonly replaces?: string;
  readonly partial?: boolean;
  /** From `bytesDigest`, for a runner's file and for one that may still be growing. */
  readonly bytes?: string;
  /** The mark to go back to, should the file turn out to have been unfinished. */
  readonly before?: FileMark;
}

export function stampOf({ size, modifiedAt, changedAt }: ReportFile): FileMark {
  return { size, modifiedAt, changedAt };
}

export function isUnchanged(file: ReportFile, mark: FileMark | undefined): boolean {
  return mark?.size === file.size && mark.modifiedAt === file.modifiedAt && mark.changedAt === file.changedAt;
}

/** A digest of a file's first bytes. A folder or a missing file has none. */
export async function bytesDigest(path: string, length: number): Promise<string | undefined> {
  const hash = createHash('sha1');
  try {
    if (length > 0) for await (const chunk of createReadStream(path, { end: length - 1 })) hash.update(chunk as Buffer);
  } catch {
    return undefined;
  }
  return hash.digest('hex');
}

/** The file marks of one checkout, as they were when a pass began. */
export interface Ledger {
  readonly marks: ReadonlyMap<string, FileMark>;
  encode(changes: Iterable<readonly [string, FileMark]>): Marks;
}

export async function openLedger(receiver: Receiver, checkout: string): Promise<Ledger> {
  const prefix = fileMarkPrefix(checkout);
  const stored = await receiver.marks(prefix);
  return {
    marks: new Map([...stored].map(([key, value]) => [key.slice(prefix.length), JSON.parse(value) as FileMark])),
    encode: (changes) => new Map([...changes].map(([name, mark]) => [prefix + name, JSON.stringify(mark)])),
  };
}
