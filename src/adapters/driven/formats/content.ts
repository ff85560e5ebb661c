import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { decodeText } from '../files/text-file.js';
import { Foreign, Unrecognised, type Formats, type Json, type LineHandler, type RunnerContext } from './format.js';
import { LIMITS, megabytes } from './limits.js';
import { readXml } from './xml.js';

export type Chunks = AsyncIterable<Uint8Array>;

export interface Peeked {
  readonly head: Buffer;
  /** The head as text, from its first visible character. */
  readonly text: string;
  readonly whole: Chunks;
}

const HEAD_BYTES = 16_384;
const HTML = /^(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|h1|title)\b/i;

/** The first bytes of a stream, and the stream with those bytes still in it. */
export async function peek(chunks: Chunks): Promise<Peeked> {
  const iterator = chunks[Symbol.asyncIterator]();
  const first: Uint8Array[] = [];
  for (let size = 0; size < HEAD_BYTES;) {
    const next = await iterator.next();
    if (next.done) break;
    first.push(next.value);
    size += next.value.length;
  }
  const start = first.length === 1 ? first[0]! : Buffer.concat(first);
  async function* whole(): Chunks {
    yield start;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  const head = Buffer.from(start.buffer, start.byteOffset, Math.min(start.length, HEAD_BYTES));
  return { head, text: decodeText(head).trimStart(), whole: whole() };
}

export function packingOf(head: Buffer): 'zip' | 'gzip' | 'tar' | undefined {
  const magic = head.toString('latin1', 0, 4);
  if (magic === 'PK\x03\x04' || magic === 'PK\x05\x06') return 'zip';
  if (magic.startsWith('\x1f\x8b')) return 'gzip';
  return ['ustar\x0000', 'ustar  \0'].includes(head.toString('latin1', 257, 265)) ? 'tar' : undefined;
}

export async function readJson(chunks: Chunks): Promise<Json> {
  let text = '';
  for await (const piece of decoded(chunks)) {
    text += piece;
    if (text.length > LIMITS.wholeBytes)
      throw new Error(`it is JSON over the limit of ${megabytes(LIMITS.wholeBytes)}`);
  }
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the file, which may be one that the caller should not see.
    throw new Error('the JSON is malformed or cut off');
  }
}

async function* decoded(chunks: Chunks): AsyncIterable<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8');
    yield decoder.decode(chunk, { stream: true });
  }
}

async function readLines(chunks: Chunks, handler: LineHandler): Promise<void> {
  let rest = '';
  for await (const piece of decoded(chunks)) {
    const lines = piece.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    for (const line of lines) handler.line(line.trimEnd());
    if (rest.length > LIMITS.tokenLength) {
      throw new Error(`one line is over the limit of ${megabytes(LIMITS.tokenLength)}`);
    }
  }
  if (rest) handler.line(rest.trimEnd());
  handler.end();
}

/** Tells the format by content and reads it into `out`, whose `format` is set as soon as it is known. */
export async function readContent<Out extends { format: string }>(
  { text: head, whole }: Peeked,
  formats: Formats<Out>,
  out: Out,
  context: RunnerContext = {},
): Promise<void> {
  if (!head) throw new Unrecognised('the file is empty');
  if (HTML.test(head)) throw new Error('it is an HTML page, such as a server sends for an error or a login');
  const chosen = <F extends { name: string }>(format: F | undefined): F | undefined => {
    if (format) out.format = format.name;
    return format;
  };
  if (head.startsWith('<')) {
    return readXml(whole, (root) => chosen(formats.xml.find((format) => format.recognises(root)))?.start(out));
  }
  const lines = chosen(formats.lines.find((format) => format.recognises(head)));
  if (lines) return readLines(whole, lines.start(out));
  if (/^\{.*\}\s*\n\{/.test(head)) throw new Foreign('it is JSON lines of another kind');
  if (!/^(?:\{|\[\s*(?:[[\]{"]|$))/.test(head)) throw new Unrecognised('it is in none of the known formats');
  const json = await readJson(whole);
  const format = chosen(formats.json.find((each) => each.recognises(json)));
  if (!format) throw new Foreign('it is JSON of another kind');
  format.read(json, out, context);
}
