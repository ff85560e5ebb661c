import { request as httpRequest, type IncomingHttpHeaders } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';

export interface Exchange {
  readonly method: string;
  /** Below the server's address, such as "/session". */
  readonly path: string;
  readonly body?: string;
  readonly headers?: IncomingHttpHeaders;
}

/** One WebDriver request. A user and password in the address are sent as basic authentication. */
export function send(
  server: string,
  { method, path, body = '', headers }: Exchange,
  signal?: AbortSignal,
): Promise<{ status: number; body: string }> {
  const url = new URL(server.replace(/\/$/, '') + path);
  const { authorization } = headers ?? {};
  const sent = {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(body),
    ...(authorization && { authorization }),
  };
  return new Promise((resolve, reject) => {
    (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, { method, headers: sent, signal }, (reply) => {
      text(reply).then((body) => resolve({ status: reply.statusCode!, body }), reject);
    })
      .on('error', reject)
      .end(body);
  });
}

export async function answers(server: string, timeoutMs: number): Promise<boolean> {
  const reply = await send(server, { method: 'GET', path: '/status' }, AbortSignal.timeout(timeoutMs)).catch(
    () => undefined,
  );
  return reply?.status === 200;
}
