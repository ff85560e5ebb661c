import type { Status } from '../domain/test-case.js';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'muted' | 'strong';

/** Strings are always shown as text. A strip is one letter per run, oldest first: see `stripOf`. */
export type Span = string | { readonly text: string; readonly tone: Tone } | { readonly strip: string };
export type Line = Span | readonly Span[];

export type Block =
  | { readonly kind: 'heading' | 'text'; readonly line: Line }
  | { readonly kind: 'list'; readonly items: readonly Line[] }
  | { readonly kind: 'fields'; readonly rows: readonly (readonly [string, Line | undefined])[] }
  | { readonly kind: 'table'; readonly columns: readonly string[]; readonly rows: readonly (readonly Line[])[] }
  | { readonly kind: 'code'; readonly text: string };

/** What a result looks like, for a terminal and for a model alike. Falsy entries and empty blocks are left out. */
export type Doc = readonly (Block | false | '' | undefined)[];

export const heading = (...line: Span[]): Block => ({ kind: 'heading', line });
export const text = (...line: Span[]): Block => ({ kind: 'text', line });
export const list = (items: readonly Line[]): Block => ({ kind: 'list', items });
export const code = (text: string): Block => ({ kind: 'code', text });
export const toned = (tone: Tone, text: string): Span => ({ text, tone });

/** Rows without a value are left out. */
export const fields = (rows: Readonly<Record<string, Line | undefined>>): Block => ({
  kind: 'fields',
  rows: Object.entries(rows),
});

export const table = (columns: readonly string[], rows: readonly (readonly Line[])[]): Block => ({
  kind: 'table',
  columns,
  rows,
});

const STRIP_LETTER: Readonly<Record<Status, string>> = { passed: '.', failed: 'F', flaky: 'r', skipped: 's' };

/** "." passed, "F" failed, "r" passed on a retry, "s" skipped, "-" not in that run. */
export function stripOf(statuses: readonly (Status | undefined)[]): string {
  return statuses.map((status) => (status ? STRIP_LETTER[status] : '-')).join('');
}
