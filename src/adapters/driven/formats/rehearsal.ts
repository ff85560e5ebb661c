import { peek } from './content.js';
import { withChunks } from './disk.js';
import { readPlain } from './read-plain.js';
import { createPacker } from './report-parcel.js';

const START_BYTES = 1_500;
const ENDING = Buffer.from('<?xml version="1.0"?>\n<testsuites><testsuite name="s"></testsuite></testsuites>\n');
/** V8 starts to watch a small function at about its eighth call. */
const ROUNDS = 10;

/**
 * V8 optimises the reader during its first large file, and would throw that work away at the file's end and again in
 * the next file, which take new paths. Walking those paths first takes a few percent off a long import.
 */
export async function rehearse(path: string): Promise<void> {
  const { head } = await withChunks(path, {}, peek);
  const pack = createPacker();
  for (let round = 0; round < ROUNDS; round++) {
    for (const bytes of [head.subarray(0, START_BYTES), ENDING]) {
      pack(await readPlain(path, await peek(once(bytes)), () => {}));
    }
  }
}

async function* once(bytes: Uint8Array): AsyncIterable<Uint8Array> {
  yield bytes;
}
