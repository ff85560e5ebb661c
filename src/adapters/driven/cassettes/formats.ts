import { isUtf8 } from 'node:buffer';
import { constants, gunzipSync } from 'node:zlib';
import { defineScalarTag } from 'js-yaml';
import type { Exchange, Message } from '../../../domain/cassettes/cassette.js';
import { isRecord } from '../../../domain/fixtures.js';
import { parseYaml } from '../files/yaml.js';

/** Only the start of a body is ever shown. gzip expands at most about a thousandfold, which bounds the result. */
const GZIP_BYTES = 16_384;

/** Ruby writes !binary, and Python and Go !!binary. */
const BINARY_TAGS = ['!binary', 'tag:yaml.org,2002:binary'].map((tag) =>
  defineScalarTag(tag, { resolve: (source) => Buffer.from(source, 'base64'), identify: () => false }),
);

function at(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}

function textOf(value: unknown): string {
  return isRecord(value) && !Buffer.isBuffer(value) ? JSON.stringify(value) : String(value ?? '');
}

function unzipped(bytes: Buffer): Buffer {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    const start = gunzipSync(bytes.subarray(0, GZIP_BYTES), { finishFlush: constants.Z_SYNC_FLUSH });
    return Buffer.from(new TextDecoder().decode(start.subarray(0, GZIP_BYTES * 8), { stream: true }));
  } catch {
    return bytes;
  }
}

/** HAR lists name and value pairs. VCR maps each name to a value or a list of them. */
function pairsOf(headers: unknown): [string, string][] {
  if (Array.isArray(headers)) return headers.map((header) => [textOf(at(header, 'name')), textOf(at(header, 'value'))]);
  return Object.entries(isRecord(headers) ? headers : {}).flatMap(([name, values]) =>
    [values].flat().map((value): [string, string] => [name, textOf(value)]),
  );
}

function messageOf(headers: unknown, content: unknown, isBase64 = false, statedBytes?: unknown): Message {
  const raw = isBase64 ? Buffer.from(textOf(content), 'base64') : Buffer.isBuffer(content) ? content : textOf(content);
  const plain = typeof raw === 'string' ? raw : unzipped(raw);
  const body = typeof plain === 'string' || isUtf8(plain) ? plain.toString() : '';
  const bytes = Buffer.byteLength(raw) || Math.max(0, Number(statedBytes) || 0);
  return { headers: pairsOf(headers), body: body && !body.includes('\0') ? body : undefined, bytes };
}

function exchangeOf(entry: unknown, request: Message, response: Message): Exchange {
  const url = at(entry, 'request', 'url') ?? at(entry, 'request', 'uri');
  if (url === undefined) throw new Error('one of its requests has no address');
  const status = [['status', 'code'], ['status_code'], ['code'], ['status']]
    .map((path) => Number(at(entry, 'response', ...path)))
    .find((code) => code > 0);
  return { method: textOf(at(entry, 'request', 'method')).toUpperCase(), url: textOf(url), status, request, response };
}

function harExchange(entry: unknown): Exchange {
  const [sent, received] = [at(entry, 'request', 'postData'), at(entry, 'response', 'content')];
  const posted = at(sent, 'text') || new URLSearchParams(pairsOf(at(sent, 'params'))).toString();
  return exchangeOf(
    entry,
    messageOf(at(entry, 'request', 'headers'), posted, false, at(entry, 'request', 'bodySize')),
    messageOf(
      at(entry, 'response', 'headers'),
      at(received, 'text'),
      at(received, 'encoding') === 'base64',
      at(received, 'size'),
    ),
  );
}

/** Ruby VCR and vcrpy wrap a body in a map, go-vcr does not, and vcrpy with httpx calls it `content`. */
function vcrMessage(message: unknown): Message {
  const body = at(message, 'body') ?? at(message, 'content');
  const base64 = at(body, 'base64_string');
  const content = isRecord(body) && 'string' in body ? body.string : body;
  return messageOf(at(message, 'headers'), base64 ?? content, base64 !== undefined);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The engine's own message quotes the text, which may hold credentials.
    throw new Error('it is not valid JSON, or is cut short');
  }
}

export function parseCassette(text: string, isYaml: boolean): Exchange[] {
  const document = isYaml ? parseYaml(text, ...BINARY_TAGS)[0] : parseJson(text);
  const entries = at(document, 'log', 'entries');
  if (Array.isArray(entries)) return entries.map(harExchange);
  const interactions = at(document, 'http_interactions') ?? at(document, 'interactions');
  if (!Array.isArray(interactions)) throw new Error('it is neither a HAR file nor a VCR cassette');
  return interactions.map((entry) =>
    exchangeOf(entry, vcrMessage(at(entry, 'request')), vcrMessage(at(entry, 'response'))),
  );
}
