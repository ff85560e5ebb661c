import * as z from 'zod';
import { endingText } from '../../../domain/ending.js';
import type { Outcome } from '../../../domain/outcome.js';
import { refOf, type TestRun } from '../../../domain/run.js';
import type { TestResult } from '../../../domain/test-case.js';
import { clip, duration, firstLine, grouped, plural, tail } from '../../../domain/text.js';
import { code, heading, list, text, toned } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { LONGEST_OUTPUT, SUITE_SERVICE, type SuiteRun } from './suite-service.js';

const LONGEST_LINE = 200;
/** Shown unasked when no failed test explains the outcome. */
const EXPLAINING_OUTPUT = 2000;

const VERB: Readonly<Record<Outcome, string>> = {
  passed: 'passed',
  failed: 'failed',
  empty: 'executed no test',
  damaged: 'left no sound report',
  crashed: 'crashed',
  'timed-out': 'timed out',
  cancelled: 'was cancelled',
};

export const runTests = defineOperation({
  tool: 'run_tests',
  command: 'run',
  toolset: 'suites',
  title: 'Run a suite',
  description: 'Run a configured or detected suite and record it. Gives the outcome, counts and a line per failure.',
  effect: 'run',
  input: () =>
    z.strictObject({
      suite: z.string().min(1).optional().describe('Suite name; optional if there is one'),
      filter: z
        .string()
        .max(1000)
        .regex(/^[^\0]*$/)
        .optional()
        .describe('Only tests whose name holds this'),
      projectPath: z.string().min(1).optional().describe('Folder to find the suite in'),
      profile: z.string().min(1).optional().describe('A profile of the suite'),
      timeoutSeconds: z.number().positive().max(3600).optional().describe('Time limit'),
      maxOutputLength: z.int().min(0).max(LONGEST_OUTPUT).optional().describe('Characters of console tail to return'),
    }),
  positionals: ['suite'],
  example: 'run web --filter checkout',
  needs: { suites: SUITE_SERVICE },

  async run({ suite: name, projectPath, maxOutputLength, profile, timeoutSeconds, ...input }, { suites }, call) {
    const suite = await suites.select(name, projectPath && call.resolvePath(projectPath));
    const filter = input.filter?.trim() ? input.filter : undefined;
    const ran = await suites.run(suite, { filter, profile, timeoutSeconds }, call);
    const run = ran.saved!;
    const { outcome, totals, problems, durationMs, scope, coverage } = run;
    const explained = outcome === 'passed' || (outcome === 'failed' && totals.failed > 0);
    const withStatus = (status: string): TestResult[] => ran.record.results.filter((test) => test.status === status);
    return {
      summary: summaryOf(run, ran),
      outcome,
      totals,
      run: refOf(run),
      scope,
      durationMs,
      command: ran.command,
      exitCode: ran.ending.kind === 'exited' ? ran.ending.code : undefined,
      coverage,
      next:
        totals.failed > 0
          ? `${call.nameOf('triage')} says why; ${call.nameOf('get_failure_details')} shows one in full.`
          : undefined,
      problems: problems.map(({ kind, message, file, error }) => ({
        kind,
        message,
        file,
        detail: error && lineOf(error.message),
      })),
      failures: withStatus('failed').map(failureLine),
      retried: withStatus('flaky').map(failureLine),
      output: tail(ran.output.trimEnd(), maxOutputLength ?? (explained ? 0 : EXPLAINING_OUTPUT)) || undefined,
    };
  },

  render: ({ problems, failures, retried, output, next }) => [
    list(problems.slice(1).map(({ message }) => message)),
    code(problems.flatMap(({ detail }) => detail ?? []).join('\n')),
    list(failures.map(({ id, message }) => [toned('bad', id), `: ${message}`])),
    retried.length > 0 && heading('Passed on a retry'),
    list(retried.map(({ id, message }) => [toned('warn', id), `: ${message}`])),
    output && heading('Console'),
    output && code(output),
    next && text(toned('muted', `Next: ${next}`)),
  ],
  tone: ({ outcome }) => (outcome === 'passed' ? 'good' : 'bad'),
  // The output is in the text and again, escaped, in the structured content.
  extraRoom: ({ maxOutputLength = 0 }) => Math.ceil(2.5 * maxOutputLength),
  exitCode: ({ outcome }) => (outcome === 'passed' ? 0 : 1),
});

function lineOf(message: string): string {
  return clip(firstLine(message), LONGEST_LINE);
}

function failureLine({ id, error }: TestResult): { id: string; message: string } {
  return { id, message: lineOf(error?.message ?? '') };
}

function summaryOf(
  { id, suite, outcome, totals, problems, durationMs, filter }: TestRun,
  { ending }: SuiteRun,
): string {
  const counts = (['failed', 'flaky', 'passed', 'skipped'] as const)
    .filter((status) => totals[status] > 0)
    .map((status) => `${grouped(totals[status])} ${status === 'flaky' ? 'passed on a retry' : status}`);
  const filtered = filter === undefined ? '' : `, filtered by "${clip(filter, 80)}",`;
  return [
    `Suite ${suite}${filtered} ${VERB[outcome]} (run ${id}, ${duration(durationMs)}).`,
    totals.tests > 0 && `${plural(totals.tests, 'test')}: ${counts.join(', ')}.`,
    problems[0] ? clip(problems[0].message, 400) : outcome === 'empty' && `The command ${endingText(ending)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
