import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { WhyredError } from '../../../domain/errors.js';

/** JSON as people type it, with comments and trailing commas. Empty text gives undefined. */
export function parseJsonc(text: string, what: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return value;
  const problem = jsonProblem(text, errors[0]);
  const remedy = /escape|unicode/.test(problem)
    ? 'Write paths with / or with doubled backslashes.'
    : 'Correct that line.';
  throw new WhyredError('config', `${what} is not valid JSON: ${problem}.`, remedy);
}

/** "colon expected on line 2" */
export function jsonProblem(text: string, { error, offset }: ParseError): string {
  const problem = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  return `${problem} on line ${lineAt(text, offset)}`;
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}
