import type { RequestId, Transport } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { HISTORY_READER } from '../../../application/history/history-reader.js';
import type { Runtime } from '../../../application/runtime.js';
import { HISTORY_STORE } from '../../../ports/history-store.js';
import { CONFIG } from './resources.js';

/** Other processes add runs too, and neither store pushes changes, so subscriptions poll. */
const POLL_MS = 2_000;

export interface Subscriptions {
  /** Once it resolves, every later change is announced. */
  add(key: RequestId, uris: readonly string[]): Promise<void>;
  remove(key: RequestId): void;
  /** Looks without waiting for the next poll, as after a call. */
  lookNow(): void;
}

export function createSubscriptions(
  runtime: Runtime,
  signal: AbortSignal,
  announce: (uri: string) => Promise<void>,
): Subscriptions {
  const subscribed = new Map<RequestId, readonly string[]>();
  const seen: { revision?: string; config?: string } = {};
  let looking = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;

  async function announceChanges(): Promise<void> {
    const { reader, store } = await runtime.current().resolve({ reader: HISTORY_READER, store: HISTORY_STORE });
    await reader.refresh({ signal, progress: () => {}, note: () => {} });
    const now = { revision: await store.revision(), config: JSON.stringify(runtime.describe()) };
    for (const uri of new Set(subscribed.values().flatMap((uris) => uris))) {
      const aspect = uri === CONFIG ? 'config' : uri.startsWith('whyred://runs/') ? 'revision' : undefined;
      if (aspect && seen[aspect] !== undefined && seen[aspect] !== now[aspect]) await announce(uri);
    }
    Object.assign(seen, now);
  }

  function look(): Promise<void> {
    return (looking = looking.then(async () => {
      clearTimeout(timer);
      if (signal.aborted) return;
      await announceChanges().catch((error) => runtime.current().logger.debug(runtime.current().explain(error)));
      if (subscribed.size > 0) timer = setTimeout(() => void look(), POLL_MS).unref();
    }));
  }

  return {
    async add(key, uris) {
      await look();
      subscribed.set(key, uris);
      void look();
    },
    remove: (key) => void subscribed.delete(key),
    lookNow: () => void (subscribed.size > 0 && look()),
  };
}

/** The SDK answers `subscriptions/listen` by itself and tells the server nothing, so it is overheard on its way. */
export function overhearListeners(transport: Transport, subscriptions: Subscriptions): void {
  const deliver = transport.onmessage!;
  transport.onmessage = (message, extra) => {
    const { id, method, params } = message as { id?: RequestId; method?: string; params?: Record<string, unknown> };
    if (method === 'notifications/cancelled') subscriptions.remove(params?.requestId as RequestId);
    const uris = method === 'subscriptions/listen' ? resourcesIn(params?.notifications) : [];
    if (id === undefined || uris.length === 0) deliver(message, extra);
    else void subscriptions.add(id, uris).then(() => deliver(message, extra));
  };
}

function resourcesIn(filter: unknown): readonly string[] {
  return z.object({ resourceSubscriptions: z.array(z.string()) }).safeParse(filter).data?.resourceSubscriptions ?? [];
}
