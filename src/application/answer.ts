import { clip, tail } from '../domain/text.js';
import type { Operation, Result } from './operation.js';

export interface Reply extends Result {
  readonly notes?: readonly string[];
  /** What was left out, and how to get it. */
  readonly omitted?: string;
  readonly nextCursor?: string;
}

/** A whole result, with what an adapter needs to show a part of it. */
export interface Answer {
  readonly operation: Operation;
  readonly result: Reply;
  readonly offset: number;
  readonly limit?: number;
  readonly extraRoom: number;
}

export interface Caps {
  /** Items of the main list. */
  readonly page: number;
  /** Items of any other list. */
  readonly items: number;
  /** Characters of any text. */
  readonly text: number;
}

export const UNCUT: Caps = { page: Infinity, items: Infinity, text: Infinity };

/** How many items of the main list the caller asked for. */
export function pageSize({ operation, result, offset, limit = Infinity }: Answer): number {
  return Math.max(0, Math.min(limit, mainList(operation, result).length - offset));
}

function mainList({ list }: Operation, result: Result): readonly unknown[] {
  return (list && (result as unknown as Record<string, unknown[] | undefined>)[list]) || [];
}

/** The requested page of a result, within the caps, saying what it left out. */
export function cutToSize(answer: Answer, caps: Caps, origin: 'cli' | 'mcp'): Reply {
  const { operation, result, offset } = answer;
  const dropped = new Map<string, number>();
  let textWasCut = false;

  function cut(value: unknown, key: string): unknown {
    if (typeof value === 'string') {
      if (value.length <= caps.text) return value;
      textWasCut = true;
      return key === 'output' ? tail(value, caps.text) : clip(value, caps.text);
    }
    if (Array.isArray(value)) {
      if (value.length > caps.items) dropped.set(key, (dropped.get(key) ?? 0) + value.length - caps.items);
      return value.slice(0, caps.items).map((item) => cut(item, key));
    }
    if (typeof value !== 'object' || value === null || 'toJSON' in value) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, cut(inner, name)]));
  }

  const uncapped = caps === UNCUT;
  const all = mainList(operation, result);
  const end = offset + Math.min(caps.page, pageSize(answer));
  const entries = Object.entries(result).map(([name, value]) => {
    if (value === all) return [name, all.slice(offset, end).map((item) => (uncapped ? item : cut(item, name)))];
    if (name === 'summary') return [name, clip(value, Math.max(caps.text, 600))];
    return [name, uncapped ? value : cut(value, name)];
  });

  const nextCursor = end < all.length ? String(end) : undefined;
  const rest = [
    ...[...dropped].map(([name, count]) => `${count} ${name}`),
    ...(textWasCut ? ['parts of long texts'] : []),
  ];
  const whole = operation.command ? `"whyred ${operation.command} --json" prints all` : 'ask for less';
  const omitted = [
    nextCursor &&
      `Showing ${offset + 1} to ${end} of ${all.length}. For more, ${origin === 'cli' ? `raise --limit, or pass --cursor ${end}` : `call ${operation.tool} with cursor "${end}"`}.`,
    rest.length > 0 && `Left out: ${rest.slice(0, 6).join(', ')}; ${whole}.`,
  ].filter(Boolean);
  return { ...Object.fromEntries(entries), ...(omitted.length > 0 && { omitted: omitted.join(' '), nextCursor }) };
}
