import * as z from 'zod';
import { WhyredError } from '../../domain/errors.js';
import { clip, plural, someOf } from '../../domain/text.js';
import type { ManagedCase, Page, TestLibrary } from '../../ports/test-management.js';

export const projectKey = z
  .string()
  .regex(/^[A-Z][A-Z_0-9]+$/, 'A project key is in capitals, such as QA')
  .describe('Jira project key');

export const testCaseKey = z
  .string()
  .regex(/^[A-Z][A-Z_0-9]+-T[0-9]+$/, 'A test case key looks like QA-T12')
  .describe('Such as QA-T12');

const NOT_AN_ID = 'An id is a positive whole number, such as 123';
export const numericId = z
  .union([z.int().min(1, NOT_AN_ID), z.string().regex(/^[1-9][0-9]{0,14}$/, NOT_AN_ID)], NOT_AN_ID)
  .transform(Number);

export const name = z.string().trim().min(1).max(255);

export const paging = {
  maxResults: z.int().min(1).max(1000).default(50).describe('How many to fetch'),
  startAt: z.int().min(0).default(0).describe('Index of the first to fetch'),
};

export interface Paged {
  readonly summary: string;
  readonly startAt: number;
  readonly total?: number;
  readonly nextStartAt?: number;
}

export function paged(
  { values, total, isLast }: Page<unknown>,
  startAt: number,
  noun: string,
  nouns = `${noun}s`,
): Paged {
  const end = startAt + values.length;
  const whole = `${plural(values.length, noun, nouns)}${startAt > 0 ? ` from index ${startAt}` : ''}`;
  const rest = `${total === undefined ? '' : ` of ${total}`}${isLast ? '' : `; the next are at startAt ${end}`}`;
  return {
    summary: `${whole}${isLast && startAt === 0 ? '' : rest}.`,
    startAt,
    total,
    nextStartAt: isLast ? undefined : end,
  };
}

/** The one with this name, in any letter case. Otherwise an error that lists the names. */
export function chosen<T extends { name: string; archived?: boolean }>(
  all: readonly T[],
  wanted: string,
  what: string,
): T {
  const open = all.filter(({ archived }) => !archived);
  const match =
    open.find(({ name }) => name === wanted) ?? open.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  if (match) return match;
  const known = someOf(
    open.map(({ name }) => name),
    40,
  );
  throw new WhyredError('input', `The project has no ${what} "${clip(wanted, 80)}".`, `It has: ${known || 'none'}.`);
}

export async function existingCase(library: TestLibrary, key: string): Promise<ManagedCase> {
  const found = await library.findCase(key);
  if (found) return found;
  throw new WhyredError(
    'input',
    `Zephyr has no test case ${key}.`,
    "Check the key, and that the API key's owner can see the project.",
  );
}
