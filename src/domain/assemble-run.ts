import { outcomeOf } from './outcome.js';
import { casesOf, type Problem, type Report } from './report.js';
import type { RunPart, RunRecord, TestRun } from './run.js';
import type { Mask } from './secrets.js';
import { idsOf } from './test-ids.js';
import { durationOf, hasExtras, totalsOf, type TestCase, type TestError, type TestResult } from './test-case.js';
import { clip, plainText, tail } from './text.js';

const LONGEST = { message: 4_000, stack: 12_000, output: 8_000 };
/** Masking sees this much past a cut, so that the cut never leaves half a secret unrecognised. */
const MARGIN = 4_000;

export type RunFacts = Omit<TestRun, 'id' | 'outcome' | 'totals' | 'problems' | 'durationMs'> & {
  /** Defaults to the sum of the tests' durations. */
  readonly durationMs?: number;
  /** What the caller knows beyond the reports, such as a time-out. */
  readonly problems?: readonly Problem[];
  readonly parts?: readonly RunPart[];
};

/** The one way from reports to a run: ids are given, text is capped and masked, and the outcome is decided. */
export function assembleRun(facts: RunFacts, reports: readonly Report[], mask: Mask): RunRecord {
  const { parts = [], problems: known = [], ...rest } = facts;
  const results = identify(reports, mask);
  const problems = [...known, ...reports.flatMap((report) => report.problems)].map((problem) => ({
    ...problem,
    message: clean(problem.message, LONGEST.message, mask),
    error: problem.error && cleanError(problem.error, mask),
  }));
  const totals = totalsOf(results);
  const durationMs = facts.durationMs ?? durationOf(results);
  return { run: { ...rest, durationMs, totals, problems, outcome: outcomeOf(totals, problems) }, results, parts };
}

function identify(reports: readonly Report[], mask: Mask): TestResult[] {
  const tests = casesOf(reports);
  const ids = idsOf(tests);
  return tests.map((test, i) => resultOf(test, ids[i]!, mask));
}

/** V8 would take the objects of a full literal for long-lived, and free them late. It does not do so with copies. */
const BLANK: TestResult = {
  id: '',
  classname: '',
  name: '',
  group: '',
  project: undefined,
  file: undefined,
  line: undefined,
  status: 'passed',
  durationMs: 0,
};

/** Fields are named one by one: a spread of the test costs ten times as much, and would keep a stored result's old id. */
function resultOf(test: TestCase, id: string, mask: Mask): TestResult {
  const { classname, name, group, project, file, line, status, durationMs } = test;
  const result = { ...BLANK, id, classname, name, group, project, file, line, status, durationMs };
  return hasExtras(test) ? withExtras(result, test, mask) : result;
}

function withExtras(result: TestResult, test: TestCase, mask: Mask): TestResult {
  const { attempts, output, attachments, skipReason, tags, selector } = test;
  const error = test.error && cleanError(test.error, mask);
  return Object.assign(result, {
    error,
    attempts: attempts?.map((each) =>
      each.error ? { ...each, error: each.error === test.error ? error : cleanError(each.error, mask) } : each,
    ),
    output: output && tail(mask(plainText(tail(output, LONGEST.output + MARGIN))), LONGEST.output),
    attachments,
    skipReason: skipReason && clean(skipReason, LONGEST.message, mask),
    tags,
    selector,
  });
}

function cleanError({ type, message, stack }: TestError, mask: Mask): TestError {
  return {
    type: type && clean(type, LONGEST.message, mask),
    message: clean(message, LONGEST.message, mask),
    stack: stack && clean(stack, LONGEST.stack, mask),
  };
}

function clean(text: string, length: number, mask: Mask): string {
  return clip(mask(plainText(clip(text, length + MARGIN))), length);
}
