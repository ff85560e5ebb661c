import { token } from './token.js';

export type LogLevel = 'debug' | 'info' | 'warn' | 'error';

/** Writes to stderr, secrets masked. */
export type Logger = Readonly<Record<LogLevel, (message: string) => void>>;

export const LOGGER = token<Logger>('Logger');
