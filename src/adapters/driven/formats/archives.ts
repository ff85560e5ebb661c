import { pipeline, Readable } from 'node:stream';
import { crc32, createGunzip } from 'node:zlib';
import { messageOf } from '../../../domain/errors.js';
import { grouped } from '../../../domain/text.js';
import type { Chunks } from './content.js';
import { Foreign } from './format.js';
import { LIMITS, megabytes } from './limits.js';

export interface Entry {
  readonly name: string;
  /** Valid until the next entry is asked for. */
  open(): Promise<Chunks>;
}

/** Condemns the whole archive, not only the entry in which it was met. */
export class Refusal extends Error {}

/** What an archive, with the archives inside it, may still unpack. */
export class Allowance {
  private readonly most: number;
  private used = 0;

  constructor(
    private readonly packedSize: number,
    private readonly signal?: AbortSignal,
  ) {
    this.most = Math.min(LIMITS.bytes, Math.max(LIMITS.packingGrace, packedSize * LIMITS.packingRatio));
  }

  check(size: number): void {
    if (size <= this.most) return;
    throw new Refusal(
      `it unpacks to more than ${megabytes(this.most)}, the limit for an archive of ${grouped(this.packedSize)} bytes`,
    );
  }

  async *meter(chunks: Chunks): Chunks {
    for await (const chunk of chunks) {
      this.signal?.throwIfAborted();
      this.check((this.used += chunk.length));
      yield chunk;
    }
  }
}

export async function* gunzip(chunks: Chunks, allowance: Allowance): Chunks {
  try {
    yield* allowance.meter(pipeline(Readable.from(chunks), createGunzip({ chunkSize: 64 * 1024 }), () => {}));
  } catch (error) {
    throw error instanceof Refusal ? error : new Error(`the gzip data is corrupt or cut off (${messageOf(error)})`);
  }
}

function checkName(name: string, count: number): void {
  if (count > LIMITS.archiveEntries)
    throw new Refusal(`it holds more than the limit of ${grouped(LIMITS.archiveEntries)} files`);
  if (/^([a-z]:)?[\\/]|(^|[\\/])\.\.([\\/]|$)/i.test(name))
    throw new Refusal(`the name "${name.slice(0, 200)}" leads outside the archive`);
}

export async function* tarEntries(chunks: Chunks): AsyncIterable<Entry> {
  const archive = (await import('tar-stream')).extract();
  const source = Readable.from(chunks).on('error', (error) => archive.destroy(error));
  source.pipe(archive as unknown as NodeJS.WritableStream);
  let count = 0;
  try {
    for await (const entry of archive) {
      checkName(entry.header.name, ++count);
      const iterator = (entry as Chunks)[Symbol.asyncIterator]();
      // Without `return`, so that a reader that stops early does not end the archive.
      const rest: Chunks = { [Symbol.asyncIterator]: () => ({ next: () => iterator.next() }) };
      if (entry.header.type === 'file')
        yield { name: entry.header.name.replace(/^\.\//, ''), open: () => Promise.resolve(rest) };
      while (!(await iterator.next()).done);
    }
  } finally {
    source.destroy();
  }
}

/** `source` is a path, or the bytes of an archive inside another. Nothing is unpacked until the whole listing is sound. */
export async function* zipEntries(
  source: string | Chunks,
  wanted: (name: string) => boolean,
  allowance: Allowance,
): AsyncIterable<Entry> {
  const unreadable = (error: unknown): never => {
    const outside = /^(?:invalid relative|absolute) path: (.*)/s.exec(messageOf(error));
    if (outside) checkName(outside[1]!, 0);
    throw error instanceof Refusal
      ? error
      : new Error(`the zip archive is corrupt or cut off (${messageOf(error).slice(0, 100)})`);
  };
  const { fromBufferPromise, openPromise } = await import('yauzl');
  const opening =
    typeof source === 'string' ? openPromise(source, { autoClose: false }) : fromBufferPromise(await gather(source));
  const zip = await opening.catch(unreadable);
  try {
    checkName('', zip.entryCount);
    const all = await Array.fromAsync(zip.eachEntry()).catch(unreadable);
    if (all.some(({ fileName }) => /^[^/]*\.trace$/.test(fileName))) throw new Foreign('it is a Playwright trace');
    const entries = all.filter(({ fileName }) => wanted(fileName));
    allowance.check(entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0));
    for (const entry of entries) {
      let stream: Readable | undefined;
      const open = async (): Promise<Chunks> =>
        allowance.meter(verified((stream = await zip.openReadStreamPromise(entry)), entry.crc32));
      yield { name: entry.fileName, open };
      stream?.destroy();
    }
  } finally {
    zip.close();
  }
}

async function* verified(chunks: Chunks, expected: number): Chunks {
  let sum = 0;
  for await (const chunk of chunks) {
    sum = crc32(chunk, sum);
    yield chunk;
  }
  if (sum !== expected) throw new Error('its checksum in the archive does not match');
}

async function gather(chunks: Chunks): Promise<Buffer> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    if ((size += chunk.length) > LIMITS.wholeBytes)
      throw new Error(`it is a zip inside an archive, over the limit of ${megabytes(LIMITS.wholeBytes)}`);
    pieces.push(chunk);
  }
  return Buffer.concat(pieces);
}
