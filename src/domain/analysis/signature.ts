import { createHash } from 'node:crypto';
import type { TestError } from '../test-case.js';
import { clip } from '../text.js';
import { isOutside, kindOf, type ErrorKind } from './error-kind.js';
import { remembering } from './grouping.js';
import { fileName, isTestFile, projectFrames, type Frame } from './frames.js';
import { headlineOf } from './headline.js';
import { maskVolatile } from './masking.js';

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

const LONGEST_PATTERN = 400;
/** pytest marks the statement that failed. */
const MARKED_STATEMENT = /^> {3}(.*)/m;
/** Jest, Playwright, RSpec and the .NET runners give the wanted value a line of its own. */
const EXPECTED_LINE = /^[ \t]*expected(?: \w+)? ?: +(.{0,200})/im;
/** "expected 503 to be 200" compares HTTP statuses, in whatever order and layout. */
const SUCCESS_STATUS = /(?<![\w.,:/-])20[0-4](?![\w/-]|[.,:]\d)/;
const ERROR_STATUS = /(?<![\w.,:/-])(?:40[013-9]|41[05]|42[29]|50[0-4])(?![\w/-]|[.,:]\d)/;
const COMPARISON_READ = 200;

const PLAIN_WORDS = new Set(
  `a an and are as assert assertion async at be been but call callback called comparison condition deep deeply defined did does
  element empty equal equality equals error exceeded exception exit exited expect expected expression fail failed failure false falsy for
  found function got greater has have in is it length less match ms nil no none not null object of received result s same seconds
  milliseconds second minute minutes should strict strictly test than that the thrown time timed timeout to true truthy undefined value values was were
  with within actual out after contain code process completed job step build run tests status message details unknown report gives reason this outcome`.split(
    /\s+/,
  ),
);

const signatures = new WeakMap<TestError, Signature>();

export function signatureOf(error: TestError): Signature {
  return signatures.getOrInsertComputed(error, readError);
}

function readError({ type = '', message, stack = '' }: TestError): Signature {
  const { pattern, kind, generic } = readMessage(`${type}\0${message.trim() || stack}`);
  return { pattern, kind, generic, top: projectFrames(stack || message, 1)[0] };
}

/** Masking would make one fault of a 404 and a 503. */
function statusCompared(message: string): string {
  const start = message.slice(0, COMPARISON_READ);
  const status = SUCCESS_STATUS.test(start) && ERROR_STATUS.exec(start);
  return status ? ` (status ${status[0]})` : '';
}

const readMessage = remembering((typeAndMessage) => {
  const cut = typeAndMessage.indexOf('\0');
  const message = typeAndMessage.slice(cut + 1);
  const { type, text } = headlineOf({ type: typeAndMessage.slice(0, cut), message });
  return readMasked(`${type}\n${maskVolatile(text + statusCompared(message)).slice(0, LONGEST_PATTERN)}`);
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
  const origin = top && !isOutside(kind) && !isTestFile(top.file) ? placeOf(top) : '';
  let scope = kind === 'assertion' ? classOf(testId) : '';
  if (generic && !(origin && kind === 'code')) scope = `${testId} ${checkOf(error)}`;
  return digest(pattern, origin, scope);
}

/** Runtimes differ in how they qualify a function's name, and compilers number the nameless ones. */
function placeOf(frame: Frame): string {
  const name = /[\w$]*(?=[>\]]?$)/.exec(frame.function ?? '')![0].replace(/^anonymous$/, '');
  return `${fileName(frame.file)} ${name}`.replace(/\d+/g, '');
}

/** Tells a test's checks apart without their line numbers, which any edit moves. */
function checkOf({ message, stack = '' }: TestError): string {
  const check = (EXPECTED_LINE.exec(message) ?? MARKED_STATEMENT.exec(stack))?.[1]!.trim() ?? '';
  return /^\d{1,3}$/.test(check) ? check : maskVolatile(check);
}

export function digest(...parts: string[]): string {
  return hash(parts.join('\n'));
}

const hash = remembering((text) => createHash('sha256').update(text).digest('hex').slice(0, 16));

/** Whether a test's error is one of those that `known` holds the fingerprints of. */
export function failsInKnownWay(testId: string, error: TestError, known: readonly string[]): boolean {
  return known.includes(fingerprint(testId, error));
}
