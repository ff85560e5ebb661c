import { closeSync, readSync } from 'node:fs';
import type { ReportFile } from '../../../ports/report-reader.js';
import { packingOf } from './content.js';
import { newHash, openToRead } from './disk.js';

/** With smaller files it is the storing that sets the pace. */
const LEAST_BYTES = 64 * 1024;

export interface Loaded {
  readonly bytes: Uint8Array;
  readonly digest: string;
}

export interface Loader {
  /** A plain file of some size, as it was listed. Any other is left to the reader, which words what is wrong. */
  load(file: ReportFile): Loaded | undefined;
  /** Lets another file take these bytes' place. */
  release(loaded: Loaded): void;
}

/**
 * Loads files into one piece of memory that threads share. Fresh memory for each would cost more than the reading, and
 * handing a buffer over makes V8 drop the code that it has optimised.
 */
export function createLoader(capacity: number): Loader {
  const memory = new SharedArrayBuffer(capacity);
  const held = new Set<Uint8Array>();

  function firstGap(length: number): number {
    let start = 0;
    for (const bytes of [...held].sort((a, b) => a.byteOffset - b.byteOffset)) {
      if (start + length <= bytes.byteOffset) break;
      start = bytes.byteOffset + bytes.length;
    }
    return start;
  }

  return {
    load({ path, size }) {
      if (size < LEAST_BYTES) return undefined;
      let descriptor: number | undefined;
      try {
        // The extra byte shows a file that has grown. Past the capacity, this throws.
        const room = Buffer.from(memory, firstGap(size + 1), size + 1);
        const bytes = room.subarray(0, readSync((descriptor = openToRead(path)), room));
        if (bytes.length !== size || packingOf(bytes)) return undefined;
        held.add(bytes);
        return { bytes, digest: newHash().update(bytes).digest('hex') };
      } catch {
        return undefined;
      } finally {
        if (descriptor !== undefined) closeSync(descriptor);
      }
    },
    release: ({ bytes }) => void held.delete(bytes),
  };
}
