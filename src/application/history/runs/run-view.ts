import type { Outcome } from '../../../domain/outcome.js';
import type { Problem } from '../../../domain/report.js';
import { runLabel, type RunRecord } from '../../../domain/run.js';
import { totalsOf, type TestError, type TestResult, type Totals } from '../../../domain/test-case.js';
import { clip, firstLine, grouped, plural } from '../../../domain/text.js';
import { heading, list, table, toned, type Doc, type Tone } from '../../doc.js';

export interface FailureLine {
  readonly id: string;
  readonly message: string;
}

/** What every account of a run holds. */
export interface RunView {
  readonly outcome: Outcome;
  readonly totals: Totals;
  readonly problems: readonly Pick<Problem, 'kind' | 'message' | 'file'>[];
  readonly failures: readonly FailureLine[];
}

/** A run's account with its breakdown. */
export interface RunBreakdown extends RunView {
  readonly flaky: readonly FailureLine[];
  readonly skipped: readonly { readonly id: string; readonly reason?: string }[];
  /** The report's own test suites, failing ones first. */
  readonly suites: readonly ({ readonly name: string } & Totals)[];
}

const OUTCOME_WORDS: Readonly<Record<Outcome, string>> = {
  passed: 'passed',
  failed: 'failed',
  empty: 'is empty (no test executed)',
  damaged: 'is damaged (results are missing or unreadable)',
  crashed: 'crashed',
  'timed-out': 'timed out',
  cancelled: 'was cancelled',
};

export function toneOfOutcome(outcome: Outcome): Tone {
  return outcome === 'passed' ? 'good' : 'bad';
}

/** "3 failed, 95 passed, 2 skipped of 100 tests" */
export function countsText({ tests, passed, failed, skipped, flaky }: Totals): string {
  const parts = Object.entries({ failed, passed: passed - flaky, 'passed on a retry': flaky, skipped }).filter(
    ([, count]) => count > 0,
  );
  if (parts.length === 0) return 'no tests';
  return `${parts.map(([word, count]) => `${grouped(count)} ${word}`).join(', ')} of ${plural(tests, 'test')}`;
}

/** The conclusion on a run, about `subject`. */
export function runSentence(subject: string, { outcome, totals, problems }: Omit<RunView, 'failures'>): string {
  const problem = problems.find(({ kind }) => kind === outcome) ?? problems[0];
  return `${subject} ${OUTCOME_WORDS[outcome]}: ${countsText(totals)}.${problem ? ` ${clip(firstLine(problem.message), 300)}` : ''}`;
}

/** 'Suite "web", build 1042 (3fa9c1d2) on main,' */
export function runSubject(run: RunRecord['run'] & { readonly id: string }): string {
  const scope = run.scope === 'full' ? '' : run.scope === 'rerun' ? ', a rerun' : ', filtered';
  return `Suite "${run.suite}", ${runLabel(run)}${run.branch ? ` on ${run.branch}` : ''}${scope},`;
}

export function errorLine(error: TestError | undefined): string {
  return clip(firstLine(error?.message ?? '') || firstLine(error?.stack ?? '') || error?.type || '(no message)', 200);
}

export function viewOf({ outcome, totals, problems }: RunRecord['run'], results: readonly TestResult[]): RunView {
  return {
    outcome,
    totals,
    problems: problems.map(({ kind, message, file, error }) => ({
      kind,
      message: error && !message.includes(firstLine(error.message)) ? `${message} ${errorLine(error)}` : message,
      file,
    })),
    failures: linesOf(results, 'failed'),
  };
}

function linesOf(results: readonly TestResult[], status: 'failed' | 'flaky'): FailureLine[] {
  return results
    .filter((result) => result.status === status)
    .map(({ id, error }) => ({ id, message: errorLine(error) }));
}

export function breakdownOf(run: RunRecord['run'], results: readonly TestResult[]): RunBreakdown {
  const groups = new Map<string, TestResult[]>();
  for (const result of results) {
    const members = groups.get(result.group);
    if (members) members.push(result);
    else groups.set(result.group, [result]);
  }
  return {
    ...viewOf(run, results),
    flaky: linesOf(results, 'flaky'),
    skipped: results
      .filter(({ status }) => status === 'skipped')
      .map(({ id, skipReason }) => ({ id, reason: skipReason ? clip(firstLine(skipReason), 120) : undefined })),
    suites: [...groups].map(([name, members]) => ({ name, ...totalsOf(members) })).sort((a, b) => b.failed - a.failed),
  };
}

export function renderView({ problems, failures }: RunView): Doc {
  return [
    heading('Problems'),
    list(
      problems.map(({ kind, message, file }) => [
        toned('bad', `${kind}: `),
        message,
        file && !message.includes(file) ? ` (${file})` : '',
      ]),
    ),
    heading('Failures'),
    list(failures.map(({ id, message }) => [toned('bad', id), ` – ${message}`])),
  ];
}

export function renderBreakdown(view: RunBreakdown): Doc {
  const count = (value: number, tone: Tone): ReturnType<typeof toned> =>
    toned(value > 0 ? tone : 'muted', String(value));
  return [
    ...renderView(view),
    heading('Passed on a retry'),
    list(view.flaky.map(({ id, message }) => [toned('warn', id), ` – ${message}`])),
    heading('Skipped'),
    list(view.skipped.map(({ id, reason }) => [id, toned('muted', reason ? ` – ${reason}` : '')])),
    table(
      ['Suite', 'Failed', 'Passed', 'Skipped'],
      view.suites.map(({ name, failed, passed, skipped }) => [
        name || '(unnamed)',
        count(failed, 'bad'),
        count(passed, 'good'),
        count(skipped, 'warn'),
      ]),
    ),
  ];
}
