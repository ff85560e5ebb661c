import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, WhyredError } from '../../../domain/errors.js';
import type { Page, Range } from '../../../ports/test-management.js';
import type { Work } from '../../../ports/work.js';
import { replyWasLost, type HttpClient, type Reply, type Request } from '../http/http.js';

const LARGEST_PAGE = 1000;
const LOOKS = 3;

interface WirePage<T> {
  readonly values?: readonly T[];
  readonly total?: number;
  readonly isLast?: boolean;
  readonly next?: string | null;
}

export interface ApiOptions {
  /** whyred's own credentials by variable name. A body that holds one is not sent. */
  readonly credentials?: Readonly<Record<string, string>>;
  /** The wait between looks for the result of a write whose reply was lost. */
  readonly settleMs?: number;
}

export interface Api {
  send(request: Request): Promise<Reply>;
  get<T>(path: string): Promise<T>;
  /** A status in `accept` reads as an empty list. */
  list<T, R>(request: Request, convert: (value: T) => R, range?: Range): Promise<Page<R>>;
  /** Zephyr has no idempotency keys, so after a lost reply the result is looked for, and the write is never repeated. */
  once<T>(write: () => Promise<T>, look: () => Promise<T | undefined>): Promise<T>;
}

export function zephyrApi(client: HttpClient, work: Work, { credentials = {}, settleMs = 1000 }: ApiOptions): Api {
  async function send(request: Request): Promise<Reply> {
    const body = JSON.stringify(request.json) ?? '';
    const leaked = Object.keys(credentials).find((name) => body.includes(credentials[name]!));
    if (leaked)
      throw new WhyredError('input', `The text holds the value of ${leaked}, so it was not sent.`, 'Take it out.');
    return client.request({ ...request, signal: work.signal, progress: work.progress });
  }

  return {
    send,
    get: async <T>(path: string) => (await send({ path })).json<T>(),

    async list<T, R>(request: Request, convert: (value: T) => R, { startAt = 0, maxResults = Infinity }: Range = {}) {
      const values: R[] = [];
      // Zephyr may give fewer than it was asked for, so each page starts where the last one really ended.
      for (;;) {
        const wanted = Math.min(maxResults - values.length, LARGEST_PAGE);
        const query = { ...request.query, startAt: startAt + values.length, maxResults: wanted };
        const reply = await send({ ...request, query });
        if (reply.status >= 400 && values.length === 0) return { values, total: 0, isLast: true };
        const page = reply.json<WirePage<T>>();
        if (!Array.isArray(page.values)) {
          throw new WhyredError(
            'upstream',
            `Zephyr answered ${request.path} without a list.`,
            'Check ZEPHYR_BASE_URL.',
          );
        }
        values.push(...page.values.slice(0, wanted).map(convert));
        const isLast = page.values.length === 0 || (page.values.length <= wanted && (page.isLast ?? !page.next));
        if (isLast || values.length >= maxResults) return { values, total: page.total, isLast };
      }
    },

    async once(write, look) {
      try {
        return await write();
      } catch (error) {
        if (!replyWasLost(error) || work.signal.aborted) throw error;
        for (let looks = 0; looks < LOOKS; looks++) {
          await sleep(settleMs * looks, undefined, { signal: work.signal });
          const found = await look().catch(() => undefined);
          if (found !== undefined) return found;
        }
        const remedy = 'No sign of the write was found, but it may yet arrive. Look in Zephyr before repeating it.';
        throw new WhyredError('upstream', messageOf(error), remedy);
      }
    },
  };
}
