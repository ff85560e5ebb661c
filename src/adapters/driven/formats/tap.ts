import type { Status, TestCase } from '../../../domain/test-case.js';
import { plural } from '../../../domain/text.js';
import { errorOf, testCase } from './cases.js';
import type { Findings } from './findings.js';
import type { LineFormat, LineHandler } from './format.js';
import { LIMITS } from './limits.js';
import { appended, detached } from './strings.js';

/** A run of test points at one indentation: the whole stream, or one subtest. */
interface Level {
  readonly indent: number;
  readonly tests: TestCase[];
  planned?: number;
  points: number;
}

interface Point {
  readonly name: string;
  readonly status: Status;
  readonly reason: string;
  readonly level: Level;
  readonly subtests: readonly TestCase[];
  diagnostics: string;
}

const POINT = /^(not )?ok(?: +(\d+))?(?: +-)?(?:\s+(.*))?$/s;
const PLAN = /^1\.\.(\d+)(?:\s|#|$)/;
const DIRECTIVE = /(?:^|\s)#\s{0,8}(?:skip|todo)\S*\s*/i;

export const tap: LineFormat = {
  name: 'tap',
  recognises: (head) =>
    /^(?:TAP version \d+\s|1\.\.\d+[ \t]*(?:#|\r?$)|(?:not )?ok \d+(?: |\r?$))/m.test(head) ||
    /^(?:not )?ok(?: -|\r?\n)/.test(head),
  start,
};

function start(out: Findings): LineHandler {
  const levels: Level[] = [{ indent: 0, tests: [], points: 0 }];
  /** node-tap may print a point first, and its subtests after it in braces. */
  const buffered: string[] = [];
  let point: Point | undefined;
  let yamlIndent: number | undefined;
  let bailedOut = false;
  let highestNumber = 0;

  /** Closes the levels deeper than `indent`, and gives their tests. */
  function closeTo(indent: number): TestCase[] {
    if (point) for (const each of testsOf(point)) point.level.tests.push(out.slim(each));
    point = undefined;
    const closed = levels.splice(levels.findLastIndex((level) => level.indent <= indent) + 1);
    for (const { planned, points } of closed) {
      if (planned !== undefined && planned !== points && !bailedOut)
        out.failure(`A subtest planned ${plural(planned, 'test')} and ran ${points}`);
    }
    return closed.flatMap(({ tests }) => tests);
  }

  function levelAt(indent: number): Level {
    if (levels.at(-1)!.indent < indent && levels.push({ indent, tests: [], points: 0 }) > LIMITS.depth) {
      throw new Error(`its subtests nest deeper than the limit of ${LIMITS.depth}`);
    }
    return levels.at(-1)!;
  }

  function takePoint([, not, number = '0', rest = '']: RegExpExecArray, indent: number): void {
    const subtests = closeTo(indent);
    const level = levelAt(indent);
    if (++level.points > LIMITS.tests)
      throw new Error(`it holds more than the limit of ${plural(LIMITS.tests, 'test')}`);
    if (level === levels[0]) highestNumber = Math.max(highestNumber, Number(number));
    const directive = DIRECTIVE.exec(rest);
    const title = rest
      .slice(0, directive?.index)
      .replace(/ # time=.*/, '')
      .replace(/\\([#\\])/g, '$1');
    point = {
      name: title.trim() || `test ${level.points}`,
      status: directive ? 'skipped' : not ? 'failed' : 'passed',
      reason: directive ? rest.slice(directive.index + directive[0].length) : '',
      level,
      subtests,
      diagnostics: '',
    };
  }

  return {
    line(raw) {
      const text = raw.trimStart();
      const indent = raw.length - text.length;
      if (yamlIndent !== undefined && (indent >= yamlIndent || !text)) {
        if (indent === yamlIndent && text === '...') yamlIndent = undefined;
        else point!.diagnostics = appended(point!.diagnostics, `${raw.slice(yamlIndent)}\n`);
        return;
      }
      yamlIndent = undefined;
      const match = POINT.exec(text === '}' ? (buffered.pop() ?? '') : text);
      const plan = PLAN.exec(text);
      if (match && text.endsWith(' {')) buffered.push(detached(text.slice(0, -2)));
      else if (match) takePoint(match, indent);
      else if (plan) {
        const orphans = closeTo(indent);
        const level = levelAt(indent);
        for (const each of orphans) level.tests.push(each);
        // Plans add up, because `prove` and `cat` put several streams in one file.
        level.planned = (level.planned ?? 0) + Number(plan[1]);
      } else if (/^Bail out!/i.test(text)) {
        bailedOut = true;
        out.problem('crashed', `The run bailed out: ${text.slice(9).trim() || 'no reason given'}`);
      } else if (point && text === '---' && indent > point.level.indent) yamlIndent = indent;
      else if (point?.status === 'failed' && /^#(?! (?:Subtest|tests \d|pass |fail |suites \d))/.test(text)) {
        point.diagnostics = appended(point.diagnostics, `${text.slice(1).trim()}\n`);
      } else if (point?.status === 'failed' && indent > point.level.indent && !text.startsWith('#')) {
        // Mocha indents the error under the point, with no marker.
        point.diagnostics = appended(point.diagnostics, `${raw.slice(Math.min(indent, point.level.indent + 2))}\n`);
      }
    },
    end() {
      const unclosed = closeTo(0);
      const { tests, planned, points } = levels[0]!;
      for (const each of [...tests, ...unclosed]) out.add(each);
      if (bailedOut) return;
      if (planned === undefined) throw new Error('it ends without a plan, so the run did not finish');
      if (planned !== points) throw new Error(`it plans ${plural(planned, 'test')} and holds ${points}`);
      if (highestNumber > planned)
        throw new Error(`it plans ${plural(planned, 'test')} and holds number ${highestNumber}`);
    },
  };
}

/** A point with subtests is their suite, and counts as a test only when it failed by itself. */
function testsOf({ name, status, reason, subtests, diagnostics }: Point): TestCase[] {
  const inner = subtests.map((each) => {
    const classname = each.classname ? `${name} > ${each.classname}` : name;
    return testCase({
      ...each,
      classname,
      group: name,
      status: status === 'skipped' && each.error ? status : each.status,
    });
  });
  if (inner.length > 0 && (status !== 'failed' || inner.some(({ error }) => error))) return inner;
  const error =
    status === 'failed'
      ? errorOf(field(diagnostics, 'message') ?? field(diagnostics, 'error'), diagnostics)
      : undefined;
  const durationMs = Number(field(diagnostics, 'duration_ms'));
  return [...inner, testCase({ classname: '', name, group: '', status, durationMs, error, skipReason: reason })];
}

/** Producers' diagnostics are often not valid YAML, so a top-level field is picked out as text. */
function field(diagnostics: string, key: string): string | undefined {
  const [, inline, block = ''] = new RegExp(`^${key}: *(.*)\\n((?:(?: .*)?\\n){0,100})`, 'm').exec(diagnostics) ?? [];
  return inline === undefined || !/^([|>][+-]?)?$/.test(inline)
    ? inline?.replace(/^(['"])(.*)\1$/, '$2')
    : block.replace(/^ {2}/gm, '');
}
