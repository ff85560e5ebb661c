import type { TestResult } from '../../../domain/test-case.js';
import { literalPattern } from '../../../domain/text.js';
import type { TestSelection } from '../../../ports/suite-runner.js';

/** Linux refuses an argument above 128 KiB. Past this, whole files run instead. */
const LONGEST_PATTERN = 30_000;
/** Reports put a mark between a test's titles where the runners' filters see a space, or Playwright's tags. */
const TITLE_BREAK = String.raw`(?:\s@\S+)*(?:\s[>›])?\s`;

/** Matches a name as a report gave it, with its line breaks turned into spaces. */
export function namePattern(name: string): string {
  return literalPattern(name).replace(/ [>›] |\s/g, (gap) => (gap.length > 1 ? TITLE_BREAK : String.raw`\s`));
}

/** Matches the text anywhere, in either case, without flags: several runners take none. */
export function filterPattern(filter: string): string {
  const eitherCase = (letter: string): string => {
    const cases = letter.toLowerCase() + letter.toUpperCase();
    return cases.length === 2 ? `[${cases}]` : letter;
  };
  return namePattern(filter).replace(/(?<!\\)\p{Cased}|(?<=(?<!\\)(?:\\\\)+)\p{Cased}/gu, eitherCase);
}

/**
 * The pattern for the names to run, given how one test's whole name is matched. Undefined selects every name.
 * `own` are the patterns in the user's command: a filter narrows their suite and never widens it.
 */
export function selectionPattern(
  { filter, tests }: TestSelection,
  patternOf: (test: TestResult) => string,
  own: readonly string[] = [],
): string | undefined {
  if (filter !== undefined) {
    return own.length > 0 ? `^(?=[^]*(?:${own.join('|')}))[^]*${filterPattern(filter)}` : filterPattern(filter);
  }
  const pattern = tests && String.raw`^\s*(?:${[...new Set(tests.map(patternOf))].join('|')})\s*$`;
  return pattern && pattern.length <= LONGEST_PATTERN ? pattern : undefined;
}

/** The files to run, as their reports gave them. Undefined selects every file, as when a report names none. */
export function selectedFiles(
  { tests, filesOf }: TestSelection,
  fileOf = (test: TestResult) => test.file,
): string[] | undefined {
  const files = (tests ?? filesOf)?.map(fileOf);
  if (!files?.every((file) => file && !/^(?:[a-z]:)?[\\/]/i.test(file))) return undefined;
  return [...new Set(files.map((file) => file!.replaceAll('\\', '/').replace(/^\.\//, '')))];
}

/** For runners that take a path as a regular expression. It can never start like an option. */
export function pathPattern(file: string): string {
  return `${literalPattern(`/${file.replace(/^(?:\.\.\/)+/, '')}`)}$`;
}

export function option(name: string, value: string | undefined): string[] {
  return value === undefined ? [] : [`${name}=${value}`];
}

/** The options that select by name in Jest and Vitest. */
export const NAME_PATTERN = '--testNamePattern|--test-name-pattern|-t';

/** A path that cannot be taken for an option. */
export function pathArgument(file: string | undefined): string[] {
  return file === undefined ? [] : [/^[-@]/.test(file) ? `./${file}` : file];
}

/** A test's function or method, without the parameters that its report adds. */
export function functionName({ name }: TestResult): string {
  return name.replace(/[^\p{L}\p{N}_$].*/su, '');
}
