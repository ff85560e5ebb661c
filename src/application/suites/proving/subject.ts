import type { JudgedFailure, Triage } from '../../../domain/analysis/findings.js';
import type { TestRun } from '../../../domain/run.js';
import type { Suite } from '../../../domain/suite.js';
import { HISTORY_STORE } from '../../../ports/history-store.js';
import type { Resolved } from '../../../ports/token.js';
import { HISTORY_READER, type Selection } from '../../history/history-reader.js';
import { findTest } from '../../history/runs/find-test.js';
import { ANALYST } from '../../history/verdicts/analyst.js';
import type { Call } from '../../operation.js';
import { SUITE_SERVICE } from '../running/suite-service.js';

export const SUBJECT_NEEDS = { reader: HISTORY_READER, store: HISTORY_STORE, analyst: ANALYST, suites: SUITE_SERVICE };
export type SubjectDeps = Resolved<typeof SUBJECT_NEEDS>;

/** The failures that a rerun or a bisection is about. */
export interface Subject {
  readonly triage: Triage;
  readonly failures: readonly JudgedFailure[];
}

/** The last failures of the tests that a name fits, else the failures of the selected run; of several suites, one that can be run here. */
export async function subjectOf(
  { testName, ...selection }: Selection & { readonly testName?: string },
  deps: SubjectDeps,
  call: Call,
): Promise<Subject> {
  await deps.reader.refresh(call);
  if (testName !== undefined) {
    const { run, result, others } = await findTest(deps, selection, testName, { anyFailing: true });
    const named = new Set([result.id, ...others]);
    // What failed in a rerun is judged where it first failed.
    const [original = run] = run.rerunOf ? await deps.store.listRuns({ id: run.rerunOf }) : [];
    const triage = await deps.analyst.triage(original);
    return { triage, failures: triage.failures.filter(({ id }) => named.has(id)) };
  }

  const runs = await deps.reader.selectRuns(selection);
  const red = runs.filter(({ outcome }) => outcome !== 'passed');
  const runnable = red.length > 1 ? (await deps.suites.list()).map(({ name }) => name) : [];
  const run = red.find(({ suite, totals }) => totals.failed > 0 && runnable.includes(suite)) ?? red[0] ?? runs[0]!;
  for (const other of red) if (other !== run) call.note(`Suite "${other.suite}" is red too: name it to take its turn.`);
  const triage = await deps.analyst.triage(run);
  return { triage, failures: triage.failures.filter(({ status }) => status === 'failed') };
}

/** How to run a recorded run's tests. Reports that named no suite are run by the project's only one, into their history. */
export async function howToRun(run: TestRun, { suites }: SubjectDeps): Promise<{ suite: Suite; profile?: string }> {
  const known = await suites.list();
  const only = known.length === 1 && run.source !== 'runner' ? known[0] : undefined;
  const suite = only ? { ...only, name: run.suite } : await suites.select(run.suite);
  const profile = run.profile ?? Object.keys(suite.profiles ?? {}).find((name) => name === run.environment);
  return { suite, profile };
}
