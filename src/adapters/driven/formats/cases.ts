import type { Attempt, TestCase, TestError } from '../../../domain/test-case.js';
import { firstLine, plainText } from '../../../domain/text.js';
import { detached, joined } from './strings.js';

const LONGEST_NAME = 2_000;
// eslint-disable-next-line no-control-regex -- finds the names that need cleaning
const UNTIDY = /[\u0000-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/;

/** XML turns line breaks in an attribute into spaces and JSON does not; a test's id must be the same from both. */
export function tidyName(name: string): string {
  const short = name.length > LONGEST_NAME ? name.slice(0, LONGEST_NAME) : name;
  return detached((UNTIDY.test(short) ? plainText(short).replace(/[\n\t]/g, ' ') : short).trim());
}

const recent = { classname: ['', ''], group: ['', ''] };

/** Neighbouring tests share their class and group, so they share one copy of each. */
function shared(last: string[], name: string): string {
  if (name !== last[0]) {
    last[0] = name;
    last[1] = tidyName(name);
  }
  return last[1]!;
}

/** Builds every format's cases, so that all follow the same rules. Output is kept only where it explains a failure. */
export function testCase(told: Omit<TestCase, 'durationMs'> & { readonly durationMs?: number }): TestCase {
  const { status, durationMs = 0 } = told;
  const built: { -readonly [K in keyof TestCase]: TestCase[K] } = {
    classname: shared(recent.classname, told.classname),
    name: tidyName(told.name),
    group: shared(recent.group, told.group),
    status,
    durationMs: durationMs > 0 && durationMs < Infinity ? durationMs : 0,
  };
  if (told.project) built.project = tidyName(told.project);
  if (told.file) built.file = tidyName(told.file);
  if (told.line && Number.isInteger(told.line) && told.line > 0) built.line = told.line;
  if (status === 'failed' || status === 'flaky') {
    built.error = told.error ?? { message: 'The report gives no reason for this failure.' };
    if (told.output) built.output = told.output;
  }
  if (status === 'skipped' && told.skipReason) built.skipReason = tidyName(told.skipReason);
  if (told.attempts && told.attempts.length > 1) built.attempts = told.attempts;
  if (told.attachments?.length) built.attachments = told.attachments;
  if (told.tags?.length) built.tags = told.tags.map(tidyName);
  if (told.selector) built.selector = told.selector;
  return built;
}

/** One test from its attempts, oldest first. The last decides, but a skip never wipes out a failure. */
export function fold(tries: readonly TestCase[]): TestCase {
  const ran = tries.filter(({ status }) => status !== 'skipped');
  const last = ran.at(-1) ?? tries.at(-1)!;
  if (ran.length < 2) return last;
  const lastFailure = ran.findLast(({ error }) => error);
  return testCase({
    ...last,
    status: last.status === 'failed' ? 'failed' : lastFailure ? 'flaky' : 'passed',
    error: lastFailure?.error,
    output: lastFailure?.output,
    attempts: ran.flatMap(attemptsOf),
    attachments: ran.flatMap(({ attachments }) => attachments ?? []),
  });
}

function attemptsOf({ attempts, status, durationMs, error }: TestCase): readonly Attempt[] {
  return attempts ?? [status === 'failed' ? { status, durationMs, error } : { status: 'passed', durationMs }];
}

const MOST_UNSEEN_ATTEMPTS = 100;

/** Attempts for a report that counts retries, and may or may not say how each one failed. */
export function retried(count: number, errors: readonly (TestError | undefined)[], last: Attempt): Attempt[] {
  const length = Math.min(count, MOST_UNSEEN_ATTEMPTS);
  return [...Array.from({ length }, (_, i): Attempt => ({ status: 'failed', error: errors[i] })), last];
}

const TYPED_MESSAGE = /^((?:[\w$]{1,80}\.){0,12}[\w$]{0,80}(?:Error|Exception|Failure))(?: \[\w{1,40}\])?(?::|$)/;
const FIRST_FRAME = /\n[ \t]{1,16}at \S/;

/** An error from whichever parts a report gives. A lone stack supplies the message and type. */
export function errorOf(message = '', stack = '', type = ''): TestError | undefined {
  const trace = stack.trim();
  const frame = message.trim() ? -1 : trace.search(FIRST_FRAME);
  const said = message.trim() || (frame < 0 ? trace : trace.slice(0, frame).trimEnd()) || type;
  if (!said) return undefined;
  return {
    type: type || TYPED_MESSAGE.exec(firstLine(plainText(said.slice(0, 400))))?.[1],
    message: said,
    stack: trace && trace !== said ? trace : undefined,
  };
}

/** Several failed assertions in one test: the first names the failure, and the rest follow in its stack. */
export function together(errors: readonly (TestError | undefined)[]): TestError | undefined {
  const known = errors.filter((error) => error !== undefined);
  if (known.length < 2) return known[0];
  const texts = known
    .slice(0, 20)
    .map(({ message, stack }) => (stack?.includes(message) ? stack : joined([message, stack])));
  return { ...known[0]!, stack: joined([...new Set(texts)], '\n\n') };
}
