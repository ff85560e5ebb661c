import * as z from 'zod';
import { findCassette, type Exchange, type Message } from '../../domain/cassettes/cassette.js';
import { maskExchanges } from '../../domain/cassettes/masking.js';
import { WhyredError } from '../../domain/errors.js';
import { clip, plural, someOf } from '../../domain/text.js';
import { CASSETTE_LIBRARY } from '../../ports/cassette-library.js';
import { MASK } from '../../ports/workspace.js';
import { code, heading, list, text, toned, type Doc } from '../doc.js';
import { defineOperation } from '../operation.js';
import { withAge } from './list-cassettes.js';

const PREVIEW_LENGTH = 160;
const BODY_LENGTH = 100_000;

interface Side {
  readonly bytes: number;
  readonly body?: string;
  /** Only for an exchange that was asked for. */
  readonly headers?: string;
}

interface ExchangeView extends Pick<Exchange, 'method' | 'url' | 'status'> {
  readonly number: number;
  readonly request?: Side;
  readonly response?: Side;
}

function viewOf({ method, url, status, request, response }: Exchange, number: number, whole: boolean): ExchangeView {
  function side({ headers, body, bytes }: Message): Side | undefined {
    if (whole) return { bytes, headers: headers.map(([name, value]) => `${name}: ${value}`).join('\n'), body };
    return bytes > 0 ? { bytes, body: body?.replace(/\s+/g, ' ').trim() } : undefined;
  }
  return {
    number,
    method,
    url: whole ? url : clip(url, 300),
    status,
    request: side(request),
    response: side(response),
  };
}

const bodyOf = ({ body, bytes }: Side): string =>
  body ?? (bytes > 0 ? `(${plural(bytes, 'byte')}, binary or not in the file)` : '');
const lineOf = ({ number, method, url, status }: ExchangeView): string =>
  `${number}. ${method} ${url} → ${status ?? 'no response'}`;

function inFull(title: string, side: Side): Doc {
  return [heading(title), code([side.headers, bodyOf(side)].filter(Boolean).join('\n\n'))];
}

export const getCassette = defineOperation({
  tool: 'get_cassette',
  command: 'cassettes get',
  toolset: 'cassettes',
  title: 'Read an HTTP cassette',
  description: "Summarise a cassette's HTTP exchanges, or show one in full. Credentials are masked.",
  effect: 'read',
  input: () =>
    z.strictObject({
      name: z.string().min(1).describe('Its name or path, with or without the extension'),
      exchange: z.int().min(1).optional().describe('The number of one to show with headers and bodies'),
    }),
  positionals: ['name', 'exchange'],
  example: 'cassettes get checkout 2',
  needs: { library: CASSETTE_LIBRARY, mask: MASK },
  list: 'exchanges',
  async run({ name, exchange: asked }, { library, mask }) {
    const all = await library.list();
    const cassette = findCassette(all, name);
    if (!cassette) {
      const known = someOf(
        all.map(({ name }) => name),
        20,
      );
      throw new WhyredError('input', `There is no cassette "${clip(name, 200)}".`, `Cassettes: ${known || 'none'}.`);
    }
    const recorded = await library.read(cassette);
    const count = plural(recorded.length, 'exchange');
    if (asked !== undefined && asked > recorded.length) {
      throw new WhyredError(
        'input',
        `${cassette.name} holds ${count}, so there is no number ${asked}.`,
        'Leave it out to list them.',
      );
    }
    const { exchanges } = maskExchanges(recorded, mask, (index) =>
      index + 1 === asked ? BODY_LENGTH : PREVIEW_LENGTH,
    );
    const failed = exchanges.filter(({ status = Infinity }) => status >= 400).length;
    const facts = withAge(cassette);
    return {
      summary: `${cassette.name}: ${count}${failed > 0 ? `, ${failed} with an error or no response` : ''}, recorded ${plural(facts.ageDays, 'day')} ago.`,
      ...facts,
      total: exchanges.length,
      exchanges: asked
        ? [viewOf(exchanges[asked - 1]!, asked, true)]
        : exchanges.map((one, i) => viewOf(one, i + 1, false)),
    };
  },
  render: ({ exchanges }) =>
    exchanges.flatMap((one): Doc => {
      const { request, response, status = Infinity } = one;
      const line = text(toned(status >= 400 ? 'bad' : 'strong', lineOf(one)));
      if (request?.headers !== undefined)
        return [line, ...inFull('Request', request), ...inFull('Response', response!)];
      return [
        line,
        list(
          [request && `sent ${bodyOf(request)}`, response && `got ${bodyOf(response)}`].filter(
            (item) => item !== undefined,
          ),
        ),
      ];
    }),
});
