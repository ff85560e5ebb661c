import { rm, writeFile } from 'node:fs/promises';
import { text as textOf } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf, type Cause } from '../../../domain/errors.js';
import { createMask, type Mask } from '../../../domain/secrets.js';
import { duration, grouped } from '../../../domain/text.js';
import type { Logger } from '../../../ports/logger.js';
import { addressOf, nextLink, redirectTarget } from './address.js';
import { HttpError, type Http, type HttpClient, type Reply, type Request, type Service } from './http.js';
import { isThrottled, requestedWaitMs, serviceMessage } from './refusals.js';
import { createTransport, type Environment, type Outgoing, type Transport } from './transport.js';

const MB = 1024 * 1024;
const MOST = { tries: 4, triesAfterTimeout: 2, triesWhenThrottled: 6, redirects: 5, waitMs: 65_000 };
const MOST_BYTES = { reply: 64 * MB, download: 1024 * MB };
/** Faults that come before any byte of a request has left. */
const NEVER_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_(CONNECT_TIMEOUT|INVALID_ARG|ABORTED))$|CERT|SSL|SIGNATURE/;
const TRANSIENT = /^(ECONNRESET|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_(SOCKET|\w+_TIMEOUT|RES_CONTENT_LENGTH_MISMATCH))$/;

export interface HttpOptions {
  /** For the proxy variables. */
  readonly env?: Environment;
  readonly mask?: Mask;
  readonly logger?: Logger;
  /** The longest silence: before a reply, or within its body. */
  readonly timeoutMs?: number;
  /** The first wait before a retry. It doubles each time. */
  readonly backoffMs?: number;
}

export function createHttp(options: HttpOptions = {}): Http {
  const transport = createTransport(options.env ?? {}, options.timeoutMs ?? 30_000);
  return { connect: (service) => connect(service, transport, options) };
}

function connect(service: Service, transport: Transport, { mask, logger, backoffMs = 300 }: HttpOptions): HttpClient {
  const { name, addressVariable } = service;
  const hideOwn = createMask(credentialsOf(service));
  const hide: Mask = (text) => hideOwn(mask?.(text) ?? text);
  let quietUntil = 0;

  function failure(kind: Cause, message: string, remedy?: string, facts = {}): HttpError {
    return new HttpError(kind, hide(message), remedy, facts);
  }

  async function send(request: Request, file?: string): Promise<Reply> {
    const { method = 'GET', signal, idempotent = method !== 'POST' && method !== 'PATCH' } = request;
    const url = addressOf(service, request);
    const what = `${method} ${url.host}${service.secretAddress ? '' : url.pathname}`;
    const outgoing = { method, signal, ...(await encode(request, service)) };
    const cancelled = (replyLost: boolean): HttpError =>
      failure('cancelled', `The request to ${name} was cancelled.`, undefined, { replyLost });

    for (let tries = 1, waitMs = 0; ; tries++) {
      const pause = Math.max(waitMs, quietUntil - Date.now());
      if (pause > 0) await sleep(pause, undefined, { signal }).catch(() => {});
      if (signal?.aborted) throw cancelled(false);
      waitMs = backoffMs * 2 ** (tries - 1) * (0.5 + Math.random() / 2);

      let reply: Reply & { readonly elsewhere: boolean };
      try {
        reply = await exchange(url, outgoing, request, file);
      } catch (error) {
        if (signal?.aborted) throw cancelled(!idempotent);
        if (error instanceof HttpError) throw error;
        const code = codeOf(error) ?? '';
        const replyLost = !idempotent && !NEVER_SENT.test(code);
        logger?.debug(`${what}: ${code}`);
        const most = code.includes('TIMEOUT') ? MOST.triesAfterTimeout : MOST.tries;
        if (!replyLost && TRANSIENT.test(code) && tries < most) continue;
        const remedy = /CERT|SIGNATURE/.test(code)
          ? 'If a private authority signed its certificate, name that authority’s file in NODE_EXTRA_CA_CERTS.'
          : `Check ${addressVariable}, the network and any proxy (HTTPS_PROXY), then try again.`;
        const message = `${name} gave no complete answer to ${what}: ${messageOf(error) || code}.`;
        throw failure('upstream', message, remedy, { replyLost });
      }

      const { status } = reply;
      logger?.debug(`${what}: ${status}`);
      const throttled = isThrottled(reply);
      if (status < 300 || (!throttled && request.accept?.includes(status))) return reply;
      const broken = status >= 500 || status === 408;
      const asked = requestedWaitMs(reply) ?? 0;
      // A throttled request was turned away unread, so even a POST may be sent again.
      const again = throttled ? tries < MOST.triesWhenThrottled : broken && idempotent && tries < MOST.tries;
      if (again && asked <= MOST.waitMs) {
        waitMs += asked;
        if (throttled) quietUntil = Math.max(quietUntil, Date.now() + asked);
        if (asked > 0) request.progress?.({ message: `${name} asks for a wait of ${duration(asked)}` });
        continue;
      }
      const said = serviceMessage(hide(reply.text));
      const who = reply.elsewhere ? `The server that ${name} redirected to` : name;
      const message = `${who} answered ${status}${throttled ? ' (rate limit)' : ''} to ${what}${said ? `: ${said}` : '.'}`;
      const later = asked > 0 ? `Try again in ${duration(asked)}.` : 'Try again later.';
      const remedy = throttled || broken || reply.elsewhere ? later : service.remedies?.[status];
      throw failure('upstream', message, remedy, { status, replyLost: broken && !idempotent });
    }
  }

  async function exchange(
    start: URL,
    outgoing: Outgoing,
    { maxBytes }: Request,
    file?: string,
  ): Promise<Reply & { elsewhere: boolean }> {
    let url = start;
    let elsewhere = false;
    for (let hops = 0; ; hops++) {
      const headers = { 'user-agent': 'whyred', ...(elsewhere ? {} : outgoing.headers) };
      const { statusCode: status, body, ...response } = await transport(url, { ...outgoing, headers });
      const { location } = response.headers;
      if (status >= 300 && status < 400 && typeof location === 'string') {
        await body.dump();
        const target = redirectTarget(url, location);
        // A write is repeated only where the redirect keeps both its method and its credentials.
        const keepsWrite = status >= 307 && target?.origin === start.origin;
        if (!target || hops === MOST.redirects || (outgoing.method !== 'GET' && !keepsWrite)) {
          const to = URL.parse(location, url.href)?.origin ?? 'a malformed address';
          const message = `${name} redirected a ${outgoing.method} to ${to}, which whyred does not follow.`;
          throw failure('upstream', message, `Check that ${addressVariable} is the current address.`, { status });
        }
        elsewhere ||= target.origin !== start.origin;
        url = target;
        continue;
      }

      const toFile = file !== undefined && status < 300;
      const most = (status < 300 ? maxBytes : undefined) ?? (toFile ? MOST_BYTES.download : MOST_BYTES.reply);
      const chunks = bounded(body, most, () =>
        failure('upstream', `${name} sent more than the limit of ${grouped(most)} bytes.`),
      );
      if (toFile) await writeFile(file, chunks);
      const text = toFile ? '' : await textOf(chunks);
      const flat = Object.entries(response.headers).map(([header, value]) => [header, [value].flat().join(', ')]);
      const json = <T>(): T => {
        try {
          return JSON.parse(text) as T;
        } catch {
          const remedy = `Check ${addressVariable}: a sign-in page or a proxy may be answering in its place.`;
          throw failure('upstream', `${name} did not answer with JSON.`, remedy, {
            replyLost: outgoing.method === 'POST',
          });
        }
      };
      return { status, headers: Object.fromEntries(flat) as Reply['headers'], text, json, elsewhere };
    }
  }

  return {
    request: (request) => send(request),
    json: async <T>(request: Request) => (await send(request)).json<T>(),
    async *pages<T>(first: Request) {
      const seen = new Set<string>();
      for (let request = first; ;) {
        const url = addressOf(service, request);
        seen.add(url.href);
        const reply = await send(request);
        yield reply.json<T>();
        const next = nextLink(reply.headers.link, url);
        if (next === undefined || seen.has(next)) return;
        request = { ...first, path: next, query: undefined };
      }
    },
    async download(request, file) {
      let reply: Reply | undefined;
      try {
        return (reply = await send(request, file));
      } finally {
        if (!reply || reply.status >= 300) await rm(file, { force: true });
      }
    },
  };
}

function credentialsOf({ headers = {}, secretAddress, baseUrl }: Service): string[] {
  const values = Object.entries(headers).filter(([name]) => /authorization|token$/i.test(name));
  const address = secretAddress ? [baseUrl, URL.parse(baseUrl)?.pathname ?? ''] : [];
  return [...values.map(([, value]) => value.replace(/^(Basic|Bearer) /, '')), ...address];
}

/** Bodies are held as bytes, so that a retry can send them again. */
async function encode({ json, form, headers }: Request, service: Service): Promise<Pick<Outgoing, 'headers' | 'body'>> {
  const given = Object.entries({ ...service.headers, ...headers }).map(([name, value]) => [name.toLowerCase(), value]);
  const all = { accept: 'application/json', ...(Object.fromEntries(given) as Record<string, string>) };
  if (form) {
    const encoded = new Response(form);
    const type = encoded.headers.get('content-type')!;
    return { headers: { ...all, 'content-type': type }, body: new Uint8Array(await encoded.arrayBuffer()) };
  }
  if (json === undefined) return { headers: all };
  return { headers: { 'content-type': 'application/json', ...all }, body: JSON.stringify(json) };
}

async function* bounded(body: AsyncIterable<Buffer>, most: number, tooLarge: () => Error): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of body) {
    if ((bytes += chunk.length) > most) throw tooLarge();
    yield chunk;
  }
}
