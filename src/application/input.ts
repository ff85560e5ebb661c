import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { WhyredError } from '../domain/errors.js';
import { clip, someOf } from '../domain/text.js';
import type { Call, Signature } from './operation.js';

const PAGING = {
  limit: z.int().min(1).optional().describe('Most items'),
  cursor: z.string().optional().describe('From nextCursor'),
};

/** The arguments that this kind of caller may give. */
export function inputFor({ input, list, cliOnly = [] }: Signature, origin: Call['origin']): z.ZodObject {
  const kept =
    origin === 'cli' || cliOnly.length === 0
      ? input()
      : input().omit(Object.fromEntries(cliOnly.map((name) => [name, true])) as never);
  return list ? kept.safeExtend(PAGING) : kept;
}

export function flagOf(argument: string): string {
  if (argument === 'last_n') return '--window';
  return `--${argument
    .replace(/_/g, '-')
    .replace(/(?<=[a-z\d])[A-Z]/g, '-$&')
    .toLowerCase()}`;
}

export function parseInput(operation: Signature, raw: object, origin: Call['origin']): Record<string, unknown> {
  const schema = inputFor(operation, origin);
  // Some models send null for an argument that they mean to leave out.
  const given = Object.entries(raw).filter(
    ([name, value]) => value !== null || schema.shape[name]?.safeParse(null).success,
  );
  const parsed = schema.safeParse(Object.fromEntries(given), { reportInput: true });
  if (!parsed.success) {
    const nameOf = (name: string): string =>
      origin === 'mcp' ? name : operation.positionals?.includes(name) ? `<${name}>` : flagOf(name);
    const remedy =
      origin === 'cli'
        ? `See "whyred ${operation.command} --help".`
        : `Its arguments: ${Object.keys(schema.shape).join(', ') || 'none'}.`;
    throw new WhyredError('input', describeIssues(parsed.error.issues, 'argument', nameOf), remedy);
  }
  // The full schema gives the arguments kept from models their defaults.
  return operation.cliOnly ? inputFor(operation, 'cli').parse(Object.fromEntries(given)) : parsed.data;
}

export function describeIssues(
  issues: readonly z.core.$ZodIssue[],
  noun: string,
  nameOf = (name: string): string => name,
): string {
  const sentences = issues.slice(0, 5).map((issue) => {
    const [first, ...rest] = issue.path;
    const place = first === undefined ? '' : nameOf(String(first)) + toDotPath(['_', ...rest]).slice(1);
    if (issue.code === 'unrecognized_keys') {
      return `Unknown ${noun} ${someOf(issue.keys.map((key) => `"${clip(key, 60)}"`))}${place && ` in ${place}`}`;
    }
    if (issue.code === 'invalid_type' && issue.input === undefined) return `${place} is required`;
    return place ? `${place}: ${issue.message}` : issue.message;
  });
  return `${sentences.map((sentence) => sentence.replace(/\.$/, '')).join('. ')}.`;
}
