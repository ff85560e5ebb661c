import { attemptsOf, hasExtras, type Attempt, type TestCase, type TestError } from '../../../domain/test-case.js';
import { firstLine, plainText } from '../../../domain/text.js';
import { NameSequence, tidyName } from './names.js';
import { joined } from './strings.js';

type Told = Omit<TestCase, 'durationMs'> & { readonly durationMs?: number };
type Draft = { -readonly [K in keyof TestCase]: TestCase[K] };

const classnames = new NameSequence();
const names = new NameSequence();
const groups = new NameSequence();
const projects = new NameSequence();
const files = new NameSequence();

/** A suite's name as its cases will hold it. Each then finds its group by address, without comparing text. */
export function groupName(told: string): string {
  return groups.tidy(told);
}

/** Builds every format's cases, so that all follow the same rules. Output is kept only where it explains a failure. */
export function testCase(told: Told): TestCase {
  const { status, durationMs = 0, project, file, line = 0 } = told;
  const built = {
    classname: classnames.tidy(told.classname),
    name: names.tidy(told.name),
    group: groups.tidy(told.group),
    project: project ? projects.tidy(project) : undefined,
    file: file ? files.tidy(file) : undefined,
    line: line > 0 && Number.isInteger(line) ? line : undefined,
    status,
    durationMs: durationMs > 0 && durationMs < Infinity ? durationMs : 0,
  };
  return status === 'passed' && !hasExtras(told) ? built : withExtras(built, told);
}

function withExtras(built: Draft, told: Told): TestCase {
  const { status, attempts, attachments, skipReason, tags, selector } = told;
  const failed = status === 'failed' || status === 'flaky';
  built.error = failed ? (told.error ?? { message: 'The report gives no reason for this failure.' }) : undefined;
  built.attempts = attempts && attempts.length > 1 ? attempts : undefined;
  built.output = (failed && told.output) || undefined;
  built.attachments = attachments?.length ? attachments : undefined;
  built.skipReason = status === 'skipped' && skipReason ? tidyName(skipReason) : undefined;
  built.tags = tags?.length ? tags.map(tidyName) : undefined;
  built.selector = selector || undefined;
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
