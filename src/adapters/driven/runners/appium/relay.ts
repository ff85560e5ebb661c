import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../../../domain/errors.js';
import { firstLine } from '../../../../domain/text.js';
import type { Json } from '../../formats/format.js';
import { send } from './client.js';

/** Starts the message of each error that is the device's or the server's, so that it can be found in a test's failure. */
export const LOST = 'The Appium device or server was lost';

const DEVICE_GONE =
  /invalid session id|session is either terminated|instrumentation process is not running|device (?:\S+ )?(?:not found|offline)|could not proxy command|chrome not reachable|not connected to DevTools/i;

export interface Relay {
  readonly url: string;
  /** Why the device or server first failed, if it did. */
  loss(): string | undefined;
  /** Ends the sessions that the client left open. Other people's sessions on the server are not touched. */
  close(timeoutMs: number): Promise<void>;
}

/** Stands between any WebDriver client and the server, to add the capabilities and to know this run's sessions. */
export async function startRelay(server: string, capabilities: object): Promise<Relay> {
  // The server's address may hold credentials, so other users of the machine must not be able to guess this one.
  const base = `/${randomUUID()}`;
  const sessions = new Set<string>();
  const opening = new Set<Promise<unknown>>();
  const closing = new AbortController();
  let loss: string | undefined;

  function lost(reason: string, error = 'unknown error'): { status: number; body: string } {
    loss ??= firstLine(reason);
    return { status: 500, body: JSON.stringify({ value: { error, message: `${LOST}: ${reason}`, stacktrace: '' } }) };
  }

  async function forward(request: IncomingMessage, path: string, opens: boolean): ReturnType<typeof send> {
    const { method = 'GET', headers } = request;
    const given = await text(request);
    const body = opens ? withCapabilities(given, capabilities) : given;
    const session = /^\/session\/([^/]+)/.exec(path)?.[1] ?? '';
    const reply = await send(server, { method, path, body, headers }, closing.signal);
    if (method === 'DELETE' && path === `/session/${session}`) sessions.delete(session);
    if (!opens && reply.status < 400) return reply;
    const { value = {} } = parsed(reply.body);
    if (opens && value.sessionId) sessions.add(value.sessionId);
    else if (opens || (sessions.has(session) && DEVICE_GONE.test(`${value.error} ${value.message}`))) {
      return lost(value.message ?? `HTTP ${reply.status}`, value.error);
    }
    return reply;
  }

  const relay = createServer((request, response) => {
    if (!request.url!.startsWith(`${base}/`)) return void response.writeHead(404).end();
    const path = request.url!.slice(base.length);
    const opens = request.method === 'POST' && path === '/session';
    const answered = forward(request, path, opens)
      .catch((error: unknown) => lost(messageOf(error)))
      .then(({ status, body }) =>
        response.writeHead(status, { 'content-type': 'application/json; charset=utf-8' }).end(body),
      );
    if (opens) opening.add(answered);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(relay.address() as AddressInfo).port}${base}`,
    loss: () => loss,
    async close(timeoutMs) {
      const timer = setTimeout(() => closing.abort(), timeoutMs);
      relay.close().closeAllConnections();
      await Promise.all(opening);
      await Promise.allSettled(
        [...sessions].map((id) => send(server, { method: 'DELETE', path: `/session/${id}` }, closing.signal)),
      );
      clearTimeout(timer);
      closing.abort();
    },
  };
}

function parsed(body: string): Json {
  try {
    return JSON.parse(body) ?? {};
  } catch {
    return {};
  }
}

/** WebDriver refuses a capability that is in both `alwaysMatch` and `firstMatch`. */
function withCapabilities(body: string, added: object): string {
  const request = parsed(body);
  const { alwaysMatch, firstMatch = [{}] } = request.capabilities ?? {};
  const others = (option: object): object =>
    Object.fromEntries(Object.entries(option).filter(([name]) => !(name in added)));
  return JSON.stringify({
    ...request,
    capabilities: { alwaysMatch: { ...alwaysMatch, ...added }, firstMatch: firstMatch.map(others) },
  });
}
