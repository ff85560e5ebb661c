import type { Mask } from '../secrets.js';
import { clip } from '../text.js';
import type { Exchange, Message } from './cassette.js';

const HIDDEN = '[masked]';
const SHORTEST_ECHO = 6;
/** Shorter cookie values are settings, such as a language, and would be hidden wherever the word appears. */
const SHORTEST_COOKIE = 12;
/** Masking reads this far past what is shown, so that a cut never leaves half a secret unrecognised. */
const LOOK_AHEAD = 4000;
/** A redirect's address or a JSON document travels percent-encoded in a parameter, and may hold another. */
const DEEPEST_ENCODING = 3;

const SECRET_FIELD =
  /auth(?!or(?!i[sz]))|token|secret|passw|passphrase|passcode|pwd|(?:api|app|access|private|license|subscription).?key|credential|cookie|sess(?:ion|id)|signature|[cx]srf|jwt|bearer|assertion|verifier|saml|card.?number|(?:^|[^a-z])(?:pass|sid|sig|otp|pin|cv[cv])(?:$|[^a-z])/i;
/** In a JSON body these usually name something harmless, such as an issue key or an error code. */
const SECRET_PARAMETER = /(?:^|[-_])key$|^(?:code|ticket|appid)$/i;
const ABOUT_A_SECRET =
  /(?:type|url|uri|endpoint|count|expires?(?:.?(?:in|at))?|(?:max|total|prompt|completion|input|output).?tokens)$|^(?:www-authenticate|access-control-.*)$/i;

/** Each has three groups: what precedes the value, within that the name, and the value. */
const NAMED_VALUES = [
  /((?<![\w.%[\]-])([\w.%[\]-]{1,100})=)(?![^&\s"']{0,20}:\/\/)([^&\s"'<>\\]+)/g,
  /(<([\w:.-]{1,100})(?: [^<>]{0,500})?>(?:<!\[CDATA\[)?)([^<\s][^<]*)(?=<\/|$)/g,
  /(\bname="([^"]{1,100})"(?:\r?\n[^\r\n]{1,200}){0,3}\r?\n\r?\n)([^\r\n]+)/g,
  /(\bname=["']([^"']{1,100})["'][^<>]{0,200}?\b(?:value|content)=["'])([^"']+)/g,
];
/** A property in a script, or in JSON that stands inside other text. Its groups are as above. */
const PROPERTY = /((?<![\w.-])([\w.-]{1,100})(?:\\?["'])? {0,4}: {0,4}\\?["'])([^"'\\\r\n]+)/g;
const STARTS_AS_JSON = /^\s*(?:[{[]|data: ?\{|event:|\)\]\}')/;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[{}[\]:]|[^\s"{}[\]:,]+/gs;

const percentDecoded = (value: string): string => new URLSearchParams(`v=${value.replaceAll('&', '%26')}`).get('v')!;

function isSecret(name: string, inJson = false): boolean {
  return (SECRET_FIELD.test(name) || (!inJson && SECRET_PARAMETER.test(name))) && !ABOUT_A_SECRET.test(name);
}

/** Hides values by their names, and remembers them in `found`. */
function namedValueMasks(found: Set<string>): { text: Mask; message(message: Message, length: number): Message } {
  const hide = (value: string): string => (found.add(value), HIDDEN);

  function text(written: string, depth = 0): string {
    function maskValue(all: string, start: string, name: string, value: string): string {
      if (isSecret(name)) return start + hide(value);
      if (depth === DEEPEST_ENCODING || !value.includes('%')) return all;
      const inner = percentDecoded(value);
      const masked = text(inner, depth + 1);
      return masked === inner ? all : start + masked;
    }
    let masked = STARTS_AS_JSON.test(written) && SECRET_FIELD.test(written) ? json(written) : written;
    for (const pattern of NAMED_VALUES) masked = masked.replace(pattern, maskValue);
    return masked.replace(PROPERTY, (all, start: string, name: string, value: string) =>
      isSecret(name, true) ? start + hide(value) : all,
    );
  }

  /** Works on tokens, so that it takes a cut document and leaves numbers and layout as they were. */
  function json(written: string): string {
    const open: { readonly key: string; readonly hidden: boolean; readonly isList: boolean }[] = [];
    let [key, labelled] = ['', ''];
    return written.replace(JSON_TOKEN, (token, at: number) => {
      const parent = open.at(-1);
      const name = parent?.isList ? parent.key : key === 'value' && labelled ? labelled : key;
      if (token === '{' || token === '[')
        open.push({ key: name, hidden: parent?.hidden || isSecret(name, true), isList: token === '[' });
      else if (token === '}' || token === ']') open.pop();
      if (/^[{}]$/.test(token)) labelled = '';
      if (/^(?:[{}[\]:]|true|false|null|"")$/.test(token)) return token;
      const value = token.replace(/^"|"$/g, '');
      if (/^\s*:/.test(written.slice(at + token.length, at + token.length + 20))) return ((key = value), token);
      if (key === 'name' || key === 'key') labelled = value;
      if (isSecret(name, true)) return `"${hide(value)}"`;
      return parent?.hidden ? `"${HIDDEN}"` : token;
    });
  }

  function header(name: string, value: string): string {
    if (!isSecret(name)) return text(value);
    if (!/cookie/i.test(name)) return hide(value.replace(/^\w+ (?=\S+$)/, ''));
    for (const pair of value.split(';').slice(0, /^set-/i.test(name) ? 1 : undefined)) {
      const cookie = pair.slice(pair.indexOf('=') + 1).trim();
      if (cookie.length >= SHORTEST_COOKIE) found.add(cookie);
    }
    return HIDDEN;
  }

  function message({ headers, body, bytes }: Message, length: number): Message {
    return {
      headers: headers.map(([name, value]) => [name, header(name, value)]),
      body: body && text(clip(body, length + LOOK_AHEAD)),
      bytes,
    };
  }

  return { text, message };
}

/** Hides each of very many values wherever it appears, in one pass over the text. */
function echoMask(values: Iterable<string>): Mask {
  const lengthsByStart = new Map<string, Set<number>>();
  const secrets = new Set<string>();
  for (const value of values) {
    for (const secret of [value, encodeURIComponent(value.replace(/\p{Cs}/gu, '')), percentDecoded(value)]) {
      if (secret.length < SHORTEST_ECHO || secret.includes(HIDDEN)) continue;
      const start = secret.slice(0, SHORTEST_ECHO);
      lengthsByStart.set(start, (lengthsByStart.get(start) ?? new Set<number>()).add(secret.length));
      secrets.add(secret);
    }
  }
  return (text) => {
    let [masked, copied] = ['', 0];
    for (let at = 0; at < text.length && secrets.size > 0; at++) {
      const lengths = lengthsByStart.get(text.slice(at, at + SHORTEST_ECHO));
      const length = lengths ? Math.max(0, ...[...lengths].filter((n) => secrets.has(text.slice(at, at + n)))) : 0;
      if (length === 0) continue;
      masked += text.slice(copied, at) + HIDDEN;
      copied = at + length;
      at = copied - 1;
    }
    return masked + text.slice(copied);
  };
}

export interface MaskedExchanges {
  readonly exchanges: readonly Exchange[];
  /** Whether the file itself holds values under credentials' names. */
  readonly holdsCredentials: boolean;
}

/**
 * Hides credentials in addresses, headers and bodies, and cuts each body to its `bodyLength`. A value that was named as
 * a credential anywhere in the cassette is also hidden where it has no name, as in a path or an error message.
 */
export function maskExchanges(
  exchanges: readonly Exchange[],
  mask: Mask,
  bodyLength: (index: number) => number,
): MaskedExchanges {
  const found = new Set<string>();
  const named = namedValueMasks(found);
  const firstPass = exchanges.map((exchange, index) => ({
    ...exchange,
    url: named.text(exchange.url),
    request: named.message(exchange.request, bodyLength(index)),
    response: named.message(exchange.response, bodyLength(index)),
  }));
  const hideEchoes = echoMask(found);
  const hide: Mask = (text) => mask(hideEchoes(text));
  const finish = ({ headers, body, bytes }: Message, length: number): Message => ({
    headers: headers.map(([name, value]) => [name, hide(value)]),
    body: body && clip(hide(body), length),
    bytes,
  });
  return {
    holdsCredentials: found.size > 0,
    exchanges: firstPass.map((exchange, index) => ({
      ...exchange,
      url: hide(exchange.url.replace(/(?<=:\/\/)[^/?#@]*@/, `${HIDDEN}@`)),
      request: finish(exchange.request, bodyLength(index)),
      response: finish(exchange.response, bodyLength(index)),
    })),
  };
}
