import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { WhyredError } from '../../../domain/errors.js';

/** JSON as people type it, with comments and trailing commas. Empty text gives undefined. */
export function parseJsonc(text: string, what: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return value;
  const problem = printParseErrorCode(errors[0].error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  const line = text.slice(0, errors[0].offset).split(/\r\n?|\n/).length;
  const remedy = /escape|unicode/.test(problem)
    ? 'Write paths with / or with doubled backslashes.'
    : 'Correct that line.';
  throw new WhyredError('config', `${what} is not valid JSON: ${problem} on line ${line}.`, remedy);
}
