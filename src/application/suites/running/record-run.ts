import { assembleRun, type RunFacts } from '../../../domain/assemble-run.js';
import { readConsole } from '../../../domain/console/read-console.js';
import { endingText, problemsOfEnding } from '../../../domain/ending.js';
import { outcomeOf } from '../../../domain/outcome.js';
import type { Problem } from '../../../domain/report.js';
import type { RunRecord } from '../../../domain/run.js';
import type { Mask } from '../../../domain/secrets.js';
import type { Suite } from '../../../domain/suite.js';
import type { Execution } from '../../../ports/suite-runner.js';
import type { Work } from '../../../ports/work.js';

/** The run that an execution amounts to: from its reports or, when it left none, from its console output. */
export function recordOf(suite: Suite, facts: RunFacts, execution: Execution, mask: Mask, work: Work): RunRecord {
  const { ending, reports, missing = 'wrote no report', output } = execution;
  const ofEnding = problemsOfEnding(ending, reports, missing);
  const log = reports.length === 0 ? readConsole(output) : undefined;
  if (!log) return assembleRun({ ...facts, problems: ofEnding }, reports, mask);

  work.note(
    `There is no report, so the results were read from the console output of ${log.framework}, which does not name passed tests.`,
  );
  const ended = `The command ${endingText(ending)}`;
  const promisedReport = suite.runner !== 'command' || suite.junitReport !== undefined;
  let problems: readonly Problem[] = ofEnding;
  if (ending.kind === 'exited' && log.complete) {
    // A summary on the console may prove a failure, but never makes up for a report that was due.
    if (promisedReport)
      problems = log.outcome === 'failed' ? [{ kind: 'failed', message: `${ended} and ${missing}.` }] : ofEnding;
    else if (ending.code === 0 || log.outcome !== 'passed') problems = [];
    else problems = [{ kind: 'failed', message: `${ended}, though its output shows no failed test.` }];
  }
  const fromLog = { file: 'console', format: log.framework, cases: log.failures, problems: log.problems, metadata: {} };
  const { run, ...rest } = assembleRun({ ...facts, problems }, [fromLog], mask);
  return { ...rest, run: { ...run, totals: log.totals, outcome: outcomeOf(log.totals, run.problems) } };
}
