import { listToken } from './token.js';

export interface Finding {
  /** What was checked, such as "store" or "suite web". */
  readonly subject: string;
  readonly status: 'ok' | 'off' | 'warning' | 'error';
  readonly detail: string;
  readonly remedy?: string;
}

/** A feature's part of `doctor`. It runs no suite and writes to no service. */
export type HealthCheck = (signal: AbortSignal) => Promise<readonly Finding[]>;

export const HEALTH_CHECKS = listToken<HealthCheck>('HealthCheck');
