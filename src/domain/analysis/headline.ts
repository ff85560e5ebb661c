import type { TestError } from '../test-case.js';

/** An error's type, without its package, and the part of its message that says what went wrong. */
interface Headline {
  readonly type: string;
  readonly text: string;
}

const MESSAGE_READ = 4000;
const LONGEST_LINE = 1000;
const LINES_READ = 60;

const LINE_BREAK = /\n\s*/;
const TYPE_PREFIX =
  /^(?:Error: )?((?:[\w$]+(?:\.|::|\\))*[\w$]*(?:Error|Exception|Failure))(?: \[\w+\])?(?: ?:(?!:)\s*|$)/;
const VAGUE_TYPE = /^(?:error|failure|failed|exception|throwable)$/i;
const FRAME = /^at \S+ ?[(:]/;
/** Browser tools name the element on a later line than the complaint. */
const SUBJECT = /^(?:- )?(?:Locator:|waiting for) /;
/** Go starts each line that a test logs with its place. */
const GO_PLACE = /^(?:\S+: )?[\w.-]+\.go:\d+:\s*/;
const RUST_PANIC = /^thread '.*' .*panicked at .*:$/;

export function headlineOf({ type = '', message, stack = '' }: TestError): Headline {
  const whole = (message.trim() || stack.trim()).slice(0, MESSAGE_READ);
  const lines = whole.split(LINE_BREAK, LINES_READ).map((line) => line.slice(0, LONGEST_LINE).trimEnd());
  const told = fromComplaint(lines);
  const prefix = TYPE_PREFIX.exec(told[0] ?? '');
  if (prefix) told[0] = told[0]!.slice(prefix[0].length);
  const [first = '', second] = told.slice(told[0] ? 0 : 1).filter((line, i) => i > 1 || !FRAME.test(line));
  const name = (prefix?.[1] ?? type).split(/\.|::|\\/).at(-1)!;
  const more = first.endsWith(':') ? second : told.find((line) => line !== first && SUBJECT.test(line));
  const text = FRAME.test(first) ? '' : more ? `${first} ${more}` : first;
  return { type: VAGUE_TYPE.test(name) ? '' : name, text };
}

/** Passes over what some runners print first: the test's log, its place, or its name. */
function fromComplaint(lines: string[]): string[] {
  const [first = '', second = ''] = lines;
  if (RUST_PANIC.test(first) || (first.endsWith(':') && TYPE_PREFIX.test(second))) return lines.slice(1);
  const lastLogged = lines.findLastIndex((line) => GO_PLACE.test(line));
  if (lastLogged < 0 || first.startsWith('# ')) return lines;
  const panic = lines.findIndex((line) => line.startsWith('panic: '));
  if (panic >= 0) return lines.slice(panic);
  const testify = lines.findIndex((line, i) => /^Error:\s/.test(line) && lines[i - 1]?.includes('.go:'));
  const [complaint = '', ...rest] = lines.slice(testify >= 0 ? testify : lastLogged);
  return [complaint.replace(testify >= 0 ? /^Error:\s+/ : GO_PLACE, ''), ...rest];
}
