import { WhyredError, type Cause } from '../../../domain/errors.js';
import { token } from '../../../ports/token.js';
import type { Progress } from '../../../ports/work.js';

export interface Service {
  /** As messages name it: "Jira". */
  readonly name: string;
  readonly baseUrl: string;
  /** The environment variable that holds the address, for remedies. */
  readonly addressVariable: string;
  /** The address is itself a credential, as a webhook's is: messages show only its host. */
  readonly secretAddress?: boolean;
  /** Sent to the service's own origin, and to no other. */
  readonly headers?: Readonly<Record<string, string>>;
  /** What to tell the user to do, by HTTP status. */
  readonly remedies?: Readonly<Record<number, string>>;
}

type QueryValue = string | number | boolean;

export interface Request {
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Already percent-encoded, and appended to the base address; or a whole address on the service's origin. */
  readonly path?: string;
  readonly query?: Readonly<Record<string, QueryValue | readonly QueryValue[] | undefined>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly json?: unknown;
  readonly form?: FormData;
  /** Statuses outside 2xx that are answers rather than errors, such as 404. */
  readonly accept?: readonly number[];
  /** Whether sending it twice is harmless. Default: true but for POST and PATCH. */
  readonly idempotent?: boolean;
  /** Default: 64 MB, or 1 GB for a download. */
  readonly maxBytes?: number;
  readonly signal?: AbortSignal;
  /** Told when a rate limit makes the request wait. */
  readonly progress?: (progress: Progress) => void;
}

export interface Reply {
  readonly status: number;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly text: string;
  json<T>(): T;
}

export interface HttpClient {
  request(request: Request): Promise<Reply>;
  json<T>(request: Request): Promise<T>;
  /** Each page's JSON, following `Link: rel="next"`. A page is fetched only when it is asked for. */
  pages<T>(request: Request): AsyncGenerator<T>;
  /** Streams a 2xx body into `file`, starting again if it is cut. After any other end, there is no file. */
  download(request: Request, file: string): Promise<Reply>;
}

export interface Http {
  /** Does no I/O and never throws: a bad address fails the first request. A client's requests share rate-limit waits. */
  connect(service: Service): HttpClient;
}

export const HTTP = token<Http>('Http');

export class HttpError extends WhyredError {
  readonly status?: number;
  /** The request was not idempotent and may have taken effect: look for its result before sending it again. */
  readonly replyLost: boolean;

  constructor(kind: Cause, message: string, remedy?: string, facts: { status?: number; replyLost?: boolean } = {}) {
    super(kind, message, remedy);
    this.status = facts.status;
    this.replyLost = facts.replyLost ?? false;
  }
}

export function replyWasLost(error: unknown): boolean {
  return error instanceof HttpError && error.replyLost;
}
