import { peek } from './content.js';
import { chunksOf, withChunks } from './disk.js';
import { readPlain } from './read-plain.js';
import { createPacker } from './report-parcel.js';

const START_BYTES = 800;
/** What a file's start seldom shows: an entity, CDATA, text and an end. */
const SAMPLE = Buffer.from(`<?xml version="1.0"?>
<testsuites><testsuite name="s"><failure message="a &amp; b">a &lt; b
</failure><skipped/><system-out><![CDATA[a]]></system-out></testsuite></testsuites>
`);
/** V8 starts to watch a small function at about its eighth call. */
const ROUNDS = 10;

/**
 * V8 optimises the reader during its first large file, and would throw that work away at each path that it has not
 * seen. Walking those paths first takes a twentieth off a long import.
 */
export async function rehearse(path: string): Promise<void> {
  const { head } = await withChunks(path, {}, peek);
  const pack = createPacker();
  for (let round = 0; round < ROUNDS; round++) {
    for (const bytes of [head.subarray(0, START_BYTES), SAMPLE]) {
      pack(await readPlain(path, await peek(chunksOf(bytes)), () => {}));
    }
  }
}
