import type { TestCase, TestError, Totals } from '../test-case.js';

export interface ConsoleFailure extends Pick<TestCase, 'classname' | 'name' | 'project' | 'line'> {
  readonly file: string;
  /** `outside` is a failure in no test, such as a file that does not load. */
  readonly kind: 'failed' | 'flaky' | 'outside';
  readonly text: string;
  /** Where the runner does not print the message first. */
  readonly message?: string;
}

/** What one runner printed in a log, which may hold several of its runs. */
export interface Reading {
  readonly failures: readonly ConsoleFailure[];
  /** One for each run that reached its summary. */
  readonly summaries: readonly Totals[];
  /** The log shows a run under way after the last summary. */
  readonly unfinished: boolean;
  /** Signs of failure in the summary that its test counts leave out. */
  readonly alsoFailed?: string;
}

/** Reads lines that are free of colour and prefixes, but may be indented by any amount. */
export type ConsoleRunner = (lines: readonly string[]) => Reading;

export interface Section {
  readonly heading: RegExpExecArray;
  readonly at: number;
  readonly body: string[];
}

const MOST_LINES = 400;

/** Each line that matches `heading`, with the lines up to the next heading or `end`. Both see trimmed lines. */
export function sections(lines: readonly string[], heading: RegExp, end: RegExp): Section[] {
  const found: Section[] = [];
  let body: string[] | undefined;
  for (const [at, line] of lines.entries()) {
    const trimmed = line.trimStart();
    const match = heading.exec(trimmed);
    if (match) found.push({ heading: match, at, body: (body = []) });
    else if (body && end.test(trimmed)) body = undefined;
    else if (body && body.push(line) > 2 * MOST_LINES) body.splice(MOST_LINES / 2, MOST_LINES);
  }
  return found;
}

export function dedented(lines: readonly string[]): string {
  const indent = Math.min(...lines.filter(Boolean).map((line) => line.length - line.trimStart().length));
  return lines
    .map((line) => line.slice(indent))
    .join('\n')
    .trim();
}

/** Adds up the counts of the given kinds in a line such as "2 failed, 1 skipped". */
export function countOf(line: string, kinds: string): number {
  return [...line.matchAll(new RegExp(`\\b(\\d{1,9}) (?:${kinds})\\b`, 'g'))].reduce(
    (sum, [, count]) => sum + Number(count),
    0,
  );
}

export function totals(passed: number, failed: number, skipped: number, flaky = 0): Totals {
  return { tests: passed + failed + skipped, passed, failed, skipped, flaky };
}

export function lastIndexOf(lines: readonly string[], pattern: RegExp): number {
  return lines.findLastIndex((line) => pattern.test(line.trimStart()));
}

export function matching(lines: readonly string[], pattern: RegExp): string[] {
  return lines.filter((line) => pattern.test(line.trimStart()));
}

const CODE_OR_FRAME = /^[ \t]{0,40}(?:(?:> {1,6})?\d+ ?\||at \S|❯ )/m;

/** A failure's text up to its code excerpt or stack. */
export function beforeFrames(text: string): string {
  return text.slice(0, CODE_OR_FRAME.exec(text)?.index).trim();
}

export function errorIn({ text, message }: ConsoleFailure): TestError {
  const said = message ?? beforeFrames(text);
  return {
    message: said || 'The log gives no reason for this failure.',
    stack: text && text !== said ? text : undefined,
  };
}
