import * as z from 'zod';
import { assembleRun } from '../../../domain/assemble-run.js';
import { readConsole } from '../../../domain/console/read-console.js';
import { WhyredError } from '../../../domain/errors.js';
import { groupsOf } from '../../../domain/analysis/grouping.js';
import { clip, plural } from '../../../domain/text.js';
import { MASK } from '../../../ports/workspace.js';
import { code, heading, text, toned } from '../../doc.js';
import { errorLine, runSentence, toneOfOutcome } from '../../history/runs/run-view.js';
import { defineOperation } from '../../operation.js';

const LONGEST_LOG = 50_000_000;
const LONGEST_TEXT = 2_000;

export const summarizeOutput = defineOperation({
  tool: 'summarize_output',
  command: 'log',
  toolset: 'suites',
  title: 'Summarise a console log',
  description: 'Totals and failures by file from the console text of Jest, Vitest, Mocha, pytest or Playwright.',
  effect: 'read',
  input: () =>
    z.strictObject({
      rawOutput: z.string().max(LONGEST_LOG).describe('Console text; colour and CI timestamps may stay'),
      maxFailures: z.int().min(0).optional().describe('Most failures to list'),
    }),
  positionals: ['rawOutput'],
  fileArgument: 'rawOutput',
  example: 'log job.log',
  needs: { mask: MASK },
  async run({ rawOutput, maxFailures }, { mask }, call) {
    const log = readConsole(rawOutput);
    if (!log) {
      throw new WhyredError(
        'input',
        'The text holds no results of Jest, Vitest, Mocha, pytest or Playwright.',
        `Include the runner's closing summary. For a report file, use ${call.nameOf('get_test_results')}.`,
      );
    }
    const { framework, outcome, totals, complete } = log;
    const { run, results } = assembleRun(
      { key: '', suite: '', startedAt: 0, source: 'log', scope: 'full' },
      [{ file: '', format: framework, cases: log.failures, problems: log.problems, metadata: {} }],
      mask,
    );
    const byFile = groupsOf(
      results.filter(({ status }) => status === 'failed'),
      ({ file }) => file,
    );
    const failures = byFile.flat();
    if (maxFailures !== undefined && failures.length > maxFailures) {
      call.note(`maxFailures left out ${plural(failures.length - maxFailures, 'failure')}.`);
    } else if (failures.length < totals.failed) {
      call.note(`The log describes only ${failures.length} of its ${plural(totals.failed, 'failure')}.`);
    }
    return {
      summary: runSentence(`The ${framework} run`, { outcome, totals, problems: run.problems }),
      framework,
      outcome,
      totals,
      complete,
      problems: run.problems.map(({ kind, message, file, error }) => ({
        kind,
        message,
        file,
        text: error?.stack && clip(error.stack, LONGEST_TEXT),
      })),
      failures: failures.slice(0, maxFailures).map(({ id, name, file, line, error }) => ({
        id,
        name,
        file,
        line,
        message: errorLine(error),
        text: clip(error!.stack ?? error!.message, LONGEST_TEXT),
      })),
      flaky: results
        .filter(({ status }) => status === 'flaky')
        .map(({ id, error }) => ({ id, message: errorLine(error) })),
      files: byFile.map((members) => ({ file: members[0]!.file, failed: members.length })),
    };
  },
  tone: ({ outcome }) => toneOfOutcome(outcome),
  render: ({ problems, failures, flaky }) => [
    ...problems.flatMap((problem) => [
      text(toned('bad', `${problem.kind}: `), problem.message),
      code(problem.text ?? ''),
    ]),
    ...groupsOf(failures, ({ file }) => file).flatMap((members) => [
      heading(members[0]!.file ?? 'File not named'),
      ...members.flatMap((failure) => [text(toned('bad', failure.name)), code(failure.text)]),
    ]),
    ...flaky.map(({ id, message }) => text(toned('warn', `passed on a retry: `), `${id} – ${message}`)),
  ],
});
