import type { Dispatcher } from 'undici';
import { messageOf } from '../../../domain/errors.js';
import { isLoopback } from './address.js';
import { HttpError } from './http.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Outgoing {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  readonly signal?: AbortSignal;
}

export type Transport = (url: URL, outgoing: Outgoing) => Promise<Dispatcher.ResponseData>;

/** One exchange, with no retry or redirect. Loopback is never proxied: its requests may be in plain text. */
export function createTransport(env: Environment, timeoutMs: number): Transport {
  const options = { headersTimeout: timeoutMs, bodyTimeout: timeoutMs };
  const proxy = (name: string): string => {
    const address = env[name] ?? env[name.toUpperCase()] ?? '';
    return address === '' || address.includes('://') ? address : `http://${address}`;
  };
  let direct: Dispatcher | undefined;
  let proxied: Dispatcher | undefined;

  return async (url, outgoing) => {
    const { Agent, EnvHttpProxyAgent, request } = await import('undici');
    if (isLoopback(url)) return request(url, { ...outgoing, dispatcher: (direct ??= new Agent(options)) });
    try {
      proxied ??= new EnvHttpProxyAgent({
        ...options,
        httpProxy: proxy('http_proxy'),
        httpsProxy: proxy('https_proxy'),
        noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
      });
    } catch (error) {
      throw new HttpError(
        'config',
        `The proxy cannot be used: ${messageOf(error)}.`,
        'Check HTTPS_PROXY and HTTP_PROXY.',
      );
    }
    return request(url, { ...outgoing, dispatcher: proxied });
  };
}
