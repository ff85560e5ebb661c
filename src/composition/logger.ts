import type { Mask } from '../domain/secrets.js';
import { plainText } from '../domain/text.js';
import type { Logger, LogLevel } from '../ports/logger.js';

const LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];

export function createLogger(setting: string | undefined, mask: Mask): Logger {
  const chosen = LEVELS.findIndex((level) => setting?.toLowerCase().startsWith(level));
  const threshold = chosen < 0 ? LEVELS.indexOf('warn') : chosen;
  const writer = (level: LogLevel) => (message: string) => {
    if (LEVELS.indexOf(level) >= threshold) process.stderr.write(`whyred ${level}: ${plainText(mask(message))}\n`);
  };
  return { debug: writer('debug'), info: writer('info'), warn: writer('warn'), error: writer('error') };
}
