import { failsInKnownWay } from '../../../domain/analysis/signature.js';
import type { TestRun } from '../../../domain/run.js';
import type { Suite } from '../../../domain/suite.js';
import type { Status, TestResult } from '../../../domain/test-case.js';
import { plural } from '../../../domain/text.js';
import type { Call } from '../../operation.js';
import { errorLine } from '../../history/runs/run-view.js';
import type { RunOptions, SuiteService } from '../running/suite-service.js';

/** One test's reruns so far. */
export interface Tally {
  readonly test: TestResult;
  /** The fingerprints of the ways it is known to fail. */
  readonly known: readonly string[];
  /** Oldest first. A failure that came of running alone is left out. */
  readonly statuses: Status[];
  /** Alone it failed in a new way, so it now runs with the rest of its file. */
  withFile: boolean;
  /** The error of its last failed rerun, if that is not a known one. */
  newError?: string;
  /** Why the runner did not execute it. */
  missed?: string;
}

interface Rounds {
  readonly suites: SuiteService;
  readonly suite: Suite;
  readonly options: RunOptions;
  readonly most: number;
  readonly call: Call;
  /** Picks the tests that need another run, from those that have had one. */
  undecided(tallies: readonly Tally[]): Promise<readonly Tally[]>;
}

/** Reruns the tests, all together, until none is undecided. Returns the runs made. */
export async function rerunInRounds(
  tallies: readonly Tally[],
  { suites, suite, options, most, call, undecided }: Rounds,
): Promise<TestRun[]> {
  const runs: TestRun[] = [];

  async function rerun(group: readonly Tally[], withFile: boolean): Promise<void> {
    if (group.length === 0 || call.signal.aborted) return;
    const message = `Rerun ${runs.length + 1}: ${plural(group.length, 'test')}`;
    const work = { ...call, progress: () => call.progress({ message, done: runs.length }) };
    const selection = { [withFile ? 'filesOf' : 'tests']: group.map(({ test }) => test) };
    const { executed, saved, record } = await suites.run(suite, { ...options, ...selection }, work);
    if (saved) runs.push(saved);
    for (const tally of group) {
      const { status, error } = executed.get(tally.test.id) ?? {};
      const isNew = status === 'failed' && !failsInKnownWay(tally.test.id, error!, tally.known);
      if (!withFile && (isNew || (!status && record.results.some(({ id }) => id === tally.test.id))))
        tally.withFile = true;
      else if (!status) tally.missed = record.run.problems[0]?.message ?? 'The runner did not execute it.';
      else {
        tally.statuses.push(status);
        tally.newError = isNew ? errorLine(error) : undefined;
      }
    }
  }

  let pending = tallies;
  for (let round = 0; round < most && pending.length > 0 && !call.signal.aborted; round++) {
    await rerun(
      pending.filter(({ withFile }) => !withFile),
      false,
    );
    await rerun(
      pending.filter(({ withFile }) => withFile),
      true,
    );
    pending = await undecided(pending.filter(({ missed }) => !missed));
  }
  return runs;
}
