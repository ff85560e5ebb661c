import { headline } from './analysis/signature.js';
import { FAILED, SKIPPED, type PackedRun, type TestDirectory } from './history.js';
import { covers, isExpired, knowsError, type QuarantineEntry } from './quarantine.js';
import { runLabel, sameCommit, trackedEdits, type TestRun } from './run.js';

/** Why the gate is shut. */
export interface Blocker {
  readonly kind: 'no-run' | 'stale-run' | 'incomplete' | 'missing-shard' | 'failure' | 'new-error' | 'expired';
  readonly suite?: string;
  readonly id?: string;
  readonly reason: string;
}

/** A failure that does not shut the gate. */
export interface Excuse {
  readonly id: string;
  readonly reason: string;
}

export function expiredEntries(entries: readonly QuarantineEntry[], now: number): Blocker[] {
  return entries
    .filter((entry) => isExpired(entry, now))
    .map(({ id, suite, expires, owner }) => ({
      kind: 'expired',
      suite,
      id,
      reason: `Its quarantine expired on ${expires}. ${owner} should renew or release it.`,
    }));
}

/** What keeps a run from standing for its suite, whatever its tests did. */
function gapsOf(run: TestRun): Blocker[] {
  const { suite, outcome, problems, totals } = run;
  const gaps = problems.map(({ kind, message }): Blocker => ({
    kind: kind === 'failed' ? 'failure' : 'incomplete',
    suite,
    reason: `${kind}: ${message}`,
  }));
  if (outcome === 'empty' || totals.tests === totals.skipped)
    gaps.push({ kind: 'incomplete', suite, reason: `empty: no test executed in ${runLabel(run)}.` });
  return gaps;
}

/** Judges one full run. `later` are the suite's runs after it, of any scope. */
export function judgeRun(
  packed: PackedRun,
  later: readonly PackedRun[],
  tests: TestDirectory,
  quarantine: readonly QuarantineEntry[],
  now: number,
): { blockers: Blocker[]; excused: Excuse[] } {
  const { run, failures } = packed;
  const { suite } = run;
  const blockers = gapsOf(run);
  const excused: Excuse[] = [];

  const passedLater = new Map<number, TestRun>();
  for (const other of later) {
    if (
      !sameCommit(other.run.commit, run.commit) ||
      other.run.environment !== run.environment ||
      other.run.profile !== run.profile
    )
      continue;
    if (
      other.run.dirty !== run.dirty &&
      (run.source === 'runner' || trackedEdits(other.run.dirty) !== trackedEdits(run.dirty))
    )
      continue;
    other.tests.forEach(
      (test, i) =>
        void (other.statuses[i] !== FAILED && other.statuses[i] !== SKIPPED && passedLater.set(test, other.run)),
    );
  }

  for (const { test, status, error } of failures) {
    const id = tests.idOf(test);
    const rerun = passedLater.get(test);
    const entry = quarantine.find((candidate) => covers(candidate, suite, id));
    if (status === 'flaky') excused.push({ id, reason: 'It passed on a retry.' });
    else if (rerun) excused.push({ id, reason: `It passed on the same code in run ${rerun.id}.` });
    else if (!entry) blockers.push({ kind: 'failure', suite, id, reason: headline(error) });
    else if (!knowsError(entry, error))
      blockers.push({
        kind: 'new-error',
        suite,
        id,
        reason: `It is quarantined, but this error is new: ${headline(error)}`,
      });
    else if (!isExpired(entry, now))
      excused.push({ id, reason: `Quarantined until ${entry.expires} (${entry.owner}): ${entry.reason}` });
  }
  return { blockers, excused };
}
