import { createHash, type Hash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { Chunks } from './content.js';
import { LIMITS, megabytes } from './limits.js';

/** Small enough that V8 frees each decoded chunk while it is young. */
const CHUNK_BYTES = 64 * 1024;
const NEWLINE = 10;
const LONGEST_TURN_MS = 20;
let turnStarted = 0;

/**
 * V8 would let garbage pile up to three times what a large import holds. A curb holds only from the next full
 * collection, so a mild one comes first, to bring that collection forward.
 */
const curbs = [
  { heapBytes: 45e6, flags: '--heap-growing-percent=100' },
  { heapBytes: 80e6, flags: '--heap-growing-percent=20 --optimize-for-size' },
];

async function curbHeap(): Promise<void> {
  if (curbs.length === 0 || process.memoryUsage().heapUsed < curbs[0]!.heapBytes) return;
  const { flags } = curbs.shift()!;
  (await import('node:v8')).setFlagsFromString(flags);
}

/** For a loop whose steps cost little more than an `await`. */
export const needsBreath = (): boolean => performance.now() - turnStarted > LONGEST_TURN_MS;

/** Lets the event loop turn now and then, so that a server keeps answering during a long import. */
export async function breathe(signal?: AbortSignal): Promise<void> {
  if (needsBreath()) {
    await Promise.all([setImmediate(), curbHeap()]);
    turnStarted = performance.now();
  }
  signal?.throwIfAborted();
}

/** Each new place at which a chunk cuts a tag makes V8 compile the parser again, so chunks end with a line. */
function toLineEnd(piece: Buffer): Buffer {
  const lineEnd = piece.length === CHUNK_BYTES ? piece.lastIndexOf(NEWLINE) + 1 : 0;
  return lineEnd > piece.length / 2 ? piece.subarray(0, lineEnd) : piece;
}

/** Opening a named pipe would otherwise wait for a writer. */
export const openToRead = (path: string): number => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);

/** Digests are stored, so the algorithm stays. */
export const newHash = (): Hash => createHash('sha1');

export async function* chunksOf({ buffer, byteOffset, length }: Uint8Array): Chunks {
  for (let position = 0; position < length;) {
    const chunk = toLineEnd(Buffer.from(buffer, byteOffset + position, Math.min(CHUNK_BYTES, length - position)));
    position += chunk.length;
    yield chunk;
  }
}

/**
 * Hands a file's chunks to `use`, and feeds all of them to the hash, even those that `use` leaves unread.
 * Reads are synchronous: a trip through the thread pool costs more than reading a small report does.
 */
export async function withChunks<T>(
  path: string,
  { hash, signal }: { hash?: Hash; signal?: AbortSignal },
  use: (chunks: Chunks, size: number) => Promise<T>,
): Promise<T> {
  const descriptor = openToRead(path);
  try {
    const { size } = fstatSync(descriptor);
    if (size > LIMITS.bytes) throw new Error(`it is over the limit of ${megabytes(LIMITS.bytes)}`);
    let position = 0;
    async function* chunks(): Chunks {
      while (position < size) {
        await breathe(signal);
        const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - position));
        const chunk = toLineEnd(buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, position)));
        position = chunk.length ? position + chunk.length : size;
        hash?.update(chunk);
        yield chunk;
      }
    }
    const result = await use(chunks(), size);
    const unread = chunks()[Symbol.asyncIterator]();
    while (hash && !(await unread.next()).done);
    return result;
  } finally {
    closeSync(descriptor);
  }
}
