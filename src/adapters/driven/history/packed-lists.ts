import { gunzipSync, gzipSync } from 'node:zlib';
import { WhyredError } from '../../../domain/errors.js';

/** Lists are packed this many items at a time, so that no run needs one huge string. */
const CHUNK = 1_000;
const NEWLINE = 10;

export function damaged(): WhyredError {
  return new WhyredError(
    'store',
    'The history is corrupt: one of its records fails its check. It was left as it is.',
    'Restore it from a backup, or move .whyred/history.db* aside: whyred then starts anew from the reports that still exist.',
  );
}

/** The database checks its own structure, but not the content of a row. */
export function intact<T>(decode: () => T): T {
  try {
    return decode();
  } catch {
    throw damaged();
  }
}

/** Lines of JSON arrays, each a gzip member. The checksum is what catches a damaged blob. */
export class ListPacker<T> {
  private readonly members: Buffer[] = [];
  private chunk: T[] = [];

  add(item: T): void {
    if (this.chunk.push(item) === CHUNK) this.flush();
  }

  end(): Buffer {
    if (this.chunk.length > 0) this.flush();
    return Buffer.concat(this.members);
  }

  private flush(): void {
    this.members.push(gzipSync(`${JSON.stringify(this.chunk)}\n`, { level: 1 }));
    this.chunk = [];
  }
}

export function packList<T>(items: Iterable<T>): Buffer {
  const packer = new ListPacker<T>();
  for (const item of items) packer.add(item);
  return packer.end();
}

export function* unpackList<T>(packed: Uint8Array): Generator<T> {
  if (packed.byteLength === 0) return;
  const lines = intact(() => gunzipSync(packed));
  for (let start = 0, end; (end = lines.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
    yield* JSON.parse(lines.toString('utf8', start, end)) as T[];
  }
}
