import { createHash } from 'node:crypto';
import type { TestError } from '../test-case.js';
import { clip, firstLine } from '../text.js';
import { isOutside, kindOf, type ErrorKind } from './error-kind.js';
import { remembering } from './grouping.js';
import { fileName, isTestFile, projectFrames, type Frame } from './frames.js';

/** What stays the same when one fault strikes again, on another night or machine. */
export interface Signature {
  /** The error's type and the telling part of its message, with numbers, ids and folders masked. */
  readonly pattern: string;
  readonly kind: ErrorKind;
  /** It could come from any test, as "expected true to be false" could. */
  readonly generic: boolean;
  /** The project's frame nearest to the throw. */
  readonly top?: Frame;
}

const LONGEST_HEADLINE = 400;
const TYPE_PREFIX = /^(?:Error: )?((?:[\w$]+\.)*[\w$]*(?:Error|Exception|Failure))(?: \[\w+\])?(?::\s*|$)/;
/** Browser tools name the element on a later line than the complaint. */
const SUBJECT_LINE = /^[ \t]*(?:- )?(?:Locator:|waiting for) .*/m;
/** Jest, Playwright and pytest mark the statement that failed. */
const MARKED_STATEMENT = /^[ \t]*>(?: +\d+ \|| {3})(.*)/m;

const FOLDERS =
  /(?<![\w:/.])(?:[A-Za-z]:\\|\/(?:home|Users|tmp|var|private|builds?|opt|root|work\w*|__w)\/)(?:[^\s\\/'"]+[\\/])*/g;
const UUID = /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi;
const DAY_OR_MONTH = /\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b/g;
const VOLATILE_WORD = /\b(?:[a-f]{8,}\b|[A-Za-z]*\d[A-Za-z\d]*|tmp\w{6,})|(?<=_)[A-Za-z]*\d[A-Za-z\d]*/g;
const BEFORE_STATUS = /(?:status|http|code|answered|returned|responded)[^\d]{0,8}$/i;
const PLAIN_WORDS = new Set(
  `a an and are as assert assertion async at be been but call callback called comparison condition deep deeply defined did does
  element empty equal equality equals error exceeded exception exit exited expect expected expression fail failed failure false falsy for
  found function got greater has have in is it length less match ms nil no none not null object of received result s same seconds
  milliseconds second minute minutes should strict strictly test than that the thrown time timed timeout to true truthy undefined value values was were
  with within actual out after contain code process completed job step build run tests status message details unknown`.split(
    /\s+/,
  ),
);

const signatures = new WeakMap<TestError, Signature>();

export function signatureOf(error: TestError): Signature {
  let signature = signatures.get(error);
  if (!signature) {
    const { type, text } = headlineOf(error);
    const { pattern, kind, generic } = readHeadline(`${type}\n${text}`);
    signatures.set(error, (signature = { pattern, kind, generic, top: projectFrames(error.stack, 1)[0] }));
  }
  return signature;
}

const readHeadline = remembering((typeAndText) => {
  const cut = typeAndText.lastIndexOf('\n') + 1;
  return readMasked(typeAndText.slice(0, cut) + maskVolatile(typeAndText.slice(cut)));
});

const readMasked = remembering((typeAndText): Omit<Signature, 'top'> => {
  const cut = typeAndText.lastIndexOf('\n');
  const [type, text] = [typeAndText.slice(0, cut), typeAndText.slice(cut + 1)];
  const words = wordsOf(text);
  const plain = words.filter((word) => PLAIN_WORDS.has(word)).length;
  const worded = kindOf(`${type} ${text}`);
  const saysNothing = !type && (text === '' || (plain > words.length / 2 && /fail|error|exit/i.test(text)));
  const kind = worded === 'other' && saysNothing ? 'blank' : worded;
  // Reports of one run in two formats disagree on whether an assertion has a type.
  return { pattern: type && kind !== 'assertion' ? `${type}: ${text}` : text, kind, generic: plain === words.length };
});

function headlineOf({ type = '', message, stack = '' }: TestError): { type: string; text: string } {
  const whole = message.trim() || stack.trim();
  const prefix = TYPE_PREFIX.exec(whole.slice(0, LONGEST_HEADLINE));
  const rest = whole.slice(prefix?.[0].length ?? 0);
  const line = firstLine(rest).slice(0, LONGEST_HEADLINE);
  const subject = rest.includes('\n') ? SUBJECT_LINE.exec(rest)?.[0].trim().slice(0, LONGEST_HEADLINE) : undefined;
  const name = (prefix?.[1] ?? type).split('.').at(-1)!;
  return {
    type: /^(?:error|failure|failed|exception)$/i.test(name) ? '' : name,
    text: /^at \S+[(:]/.test(line) ? '' : subject && subject !== line ? `${line} ${subject}` : line,
  };
}

function maskVolatile(text: string): string {
  return text
    .replace(FOLDERS, '')
    .replace(UUID, '#')
    .replace(DAY_OR_MONTH, '#')
    .replace(VOLATILE_WORD, (word: string, at: number, whole: string) =>
      isErrorCode(word, whole.slice(Math.max(0, at - 20), at)) ? word : '#',
    )
    .replace(/-?#(?:[-.,:+ ]{1,2}#)*/g, '#')
    .replace(/\s+/g, ' ');
}

function isErrorCode(word: string, before: string): boolean {
  return /^[45]\d\d$/.test(word) ? BEFORE_STATUS.test(before) : /^(?:TS|CS)\d{4}$/.test(word);
}

/** Lower-case words, camelCase split. */
export function wordsOf(text: string): string[] {
  return (text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+/gu) ?? []).map((word) => word.toLowerCase());
}

/** One line that shows the error to a reader. */
export function headline(error: TestError): string {
  const { type, text } = headlineOf(error);
  return clip([type, text].filter(Boolean).join(': '), 200) || '(no message)';
}

/** The class or file part of a test's id. */
export function classOf(testId: string): string {
  const end = testId.indexOf('::');
  return end > 0 ? testId.slice(0, end) : testId;
}

/**
 * Names one way of failing, in 16 hex digits. Filed bugs and quarantine entries keep it, so changing how it is made
 * orphans them. Tests share one only when the error itself names the fault: an assertion is tied to its test's class,
 * and a generic message to its test.
 */
export function fingerprint(testId: string, error: TestError): string {
  const { pattern, kind, generic, top } = signatureOf(error);
  const origin = top && !isOutside(kind) && !isTestFile(top.file) ? `${fileName(top.file)} ${top.function ?? ''}` : '';
  let scope = kind === 'assertion' ? classOf(testId) : '';
  if (generic && !(origin && kind === 'code')) {
    scope = `${testId} ${maskVolatile(MARKED_STATEMENT.exec(error.stack ?? '')?.[1]?.trim() ?? '')}`;
  }
  return digest(pattern, origin.replace(/\d+/g, ''), scope);
}

export function digest(...parts: string[]): string {
  return hash(parts.join('\n'));
}

const hash = remembering((text) => createHash('sha256').update(text).digest('hex').slice(0, 16));

/** Whether a test's error is one of those that `known` holds the fingerprints of. */
export function failsInKnownWay(testId: string, error: TestError, known: readonly string[]): boolean {
  return known.includes(fingerprint(testId, error));
}
