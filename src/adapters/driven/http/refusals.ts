import { clip, plainText } from '../../../domain/text.js';
import type { Reply } from './http.js';

const LONGEST_MESSAGE = 500;
/** What GitHub asks for after a secondary rate limit that names no time. */
const UNSTATED_WAIT_MS = 60_000;

export function isThrottled({ status, headers, text }: Reply): boolean {
  if (status !== 403) return status === 429;
  return headers['retry-after'] !== undefined || headers['x-ratelimit-remaining'] === '0' || /rate limit/i.test(text);
}

/** How long the service asked to be left alone, by its own clock where it gives one. */
export function requestedWaitMs(reply: Reply): number | undefined {
  const { headers } = reply;
  const now = Date.parse(headers.date ?? '') || Date.now();
  const after = headers['retry-after'];
  if (after !== undefined) return isNumber(after) ? Number(after) * 1000 : until(Date.parse(after), now);
  if (!isThrottled(reply)) return undefined;
  const spent = (headers['x-ratelimit-remaining'] ?? headers['ratelimit-remaining'] ?? '0') === '0';
  const reset = headers['x-ratelimit-reset'] ?? headers['ratelimit-reset'];
  if (spent && reset !== undefined) return until(isNumber(reset) ? Number(reset) * 1000 : Date.parse(reset), now);
  return /secondary rate limit/i.test(reply.text) ? UNSTATED_WAIT_MS : undefined;
}

function isNumber(text: string): boolean {
  return /^\d+(\.\d+)?$/.test(text);
}

function until(time: number, now: number): number | undefined {
  return Number.isNaN(time) ? undefined : Math.max(0, time - now);
}

/** The service's own words, from the error shapes of Jira, GitHub, GitLab, Zephyr and the chat webhooks. */
export function serviceMessage(text: string): string {
  let said: string;
  try {
    const { errorMessages, message, errors, error_description, error } = JSON.parse(text) as Record<string, unknown>;
    said = words([errorMessages, message, errors, error_description ?? error]);
  } catch {
    said = text.trimStart().startsWith('<') ? (/<title>([^<]*)/i.exec(text)?.[1] ?? '') : text;
  }
  return clip(plainText(said).replace(/\s+/g, ' ').trim(), LONGEST_MESSAGE);
}

function words(value: unknown): string {
  if (Array.isArray(value)) return value.map(words).filter(Boolean).join('; ');
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value : '';
  if ('message' in value) return words(value.message);
  return words(Object.entries(value).map(([field, said]) => words(said) && `${field}: ${words(said)}`));
}
