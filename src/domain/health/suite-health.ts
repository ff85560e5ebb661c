import type { Cause, Cluster, FlakyTest, Incident, Timings, Trend, Triage } from '../analysis/findings.js';
import type { Failure, PackedRun, TestDirectory } from '../history.js';
import { refOf } from '../run.js';
import type { TestError } from '../test-case.js';
import { clip } from '../text.js';
import {
  VERDICTS,
  type BugLink,
  type Finding,
  type ReportCause,
  type ReportRun,
  type SuiteHealth,
} from './health-report.js';

/** What analysis found in one suite. */
export interface SuiteFindings {
  /** The window's full runs, oldest first, up to the judged one. */
  readonly runs: readonly PackedRun[];
  readonly directory: TestDirectory;
  readonly triage: Triage;
  readonly incidents: readonly Incident[];
  readonly flakes: readonly FlakyTest[];
  readonly clusters: readonly Cluster[];
  readonly causeOf: ReadonlyMap<Failure, number>;
  readonly timings: Timings;
  readonly trend?: Trend;
}

export type BugOf = (fingerprints: readonly string[]) => BugLink | undefined;

/** A suite can have thousands of errors with long stacks. Past the first of a list, only the message's start is kept. */
const WHOLE_ERRORS = 100;

export function keptError({ type, message, stack }: TestError, rank: number): TestError {
  if (rank >= WHOLE_ERRORS) return { type, message: clip(message, 300) };
  return { type, message: clip(message, 1500), stack: stack && clip(stack, 4000) };
}

export function suiteHealth(found: SuiteFindings, bugOf: BugOf): SuiteHealth {
  const findings = findingsIn(found, bugOf);
  return {
    name: found.triage.run.suite,
    runs: runsIn(found, findings),
    findings,
    flakes: found.flakes.map(({ fingerprints, message, recent, lastFailure, ...flake }) => flake),
    causes: causesIn(found, bugOf),
    slowdowns: found.timings.degrading,
    passRateChange: found.trend?.change,
    paceChange: found.timings.slowerSuites[0],
  };
}

function findingsIn({ triage, incidents }: SuiteFindings, bugOf: BugOf): Finding[] {
  const failed = new Set(triage.failures.filter(({ status }) => status === 'failed').map(({ id }) => id));
  const failing = triage.causes.map((cause) => ({ ...cause, tests: cause.tests.filter((id) => failed.has(id)) }));
  const regressed = new Set(failing.flatMap(({ verdict, tests }) => (verdict === 'regression' ? tests : [])));
  const hidden = incidents.map((incident) => ({
    ...incident,
    tests: incident.tests.filter((id) => !regressed.has(id)),
    evidence: ['It is still open, though the latest run does not show it.', ...incident.evidence],
  }));
  const incidentOf = new Map(incidents.flatMap((incident) => incident.tests.map((id) => [id, incident])));

  const findingOf = (cause: Cause, rank: number): Finding => {
    const { verdict, confidence, title, tests, evidence, firstBad, lastGood } = cause;
    const shared = { verdict, confidence, title, tests, evidence, error: keptError(cause.error, rank) };
    const bug = bugOf(cause.fingerprints);
    if (verdict !== 'regression') return { ...shared, bug };
    const incident = incidentOf.get(tests[0]!);
    const commits = (incident?.firstBad.id === firstBad.id && incident.commits) || [];
    // Among commits that touch nothing in the stack, the first is no likelier than the rest.
    const suspect = commits.length === 1 || commits[0]?.touches.length ? commits[0] : undefined;
    return { ...shared, bug, firstBad, lastGood, suspect, draftTitle: cause.title };
  };
  return [...failing, ...hidden]
    .filter(({ tests }) => tests.length > 0)
    .sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) || b.tests.length - a.tests.length)
    .map(findingOf);
}

function causesIn({ runs, clusters, causeOf }: SuiteFindings, bugOf: BugOf): ReportCause[] {
  const latestErrors = new Map([...causeOf].map(([failure, index]) => [index, failure.error]));
  const current = new Set(runs.at(-1)!.failures.map((failure) => causeOf.get(failure)));
  return clusters.map(({ kind, title, tests, builds, lastSeen, fingerprints }, index) => ({
    kind,
    title,
    error: keptError(latestErrors.get(index) ?? { message: title }, index),
    tests,
    builds,
    lastSeenAt: lastSeen.startedAt,
    current: current.has(index),
    bug: bugOf(fingerprints),
  }));
}

function runsIn({ runs, clusters, causeOf, trend, triage }: SuiteFindings, findings: readonly Finding[]): ReportRun[] {
  const judged = triage.run;
  const trunk = new Set(trend?.points.map(({ run }) => run.id));
  const onsets = new Set([
    ...findings.map(({ firstBad }) => firstBad?.id),
    ...clusters.filter(({ kind }) => kind === 'defect').map(({ firstSeen }) => firstSeen.id),
  ]);
  return runs.map(({ run, failures }) => {
    const aside = run.environment !== judged.environment || (run.branch !== judged.branch && !trunk.has(run.id));
    const outage =
      run.id === judged.id
        ? findings.some(({ verdict }) => verdict === 'outage')
        : failures.some((failure) => clusters[causeOf.get(failure) ?? -1]?.kind === 'outage');
    return {
      ...refOf(run),
      outcome: run.outcome,
      totals: run.totals,
      durationMs: run.durationMs,
      problems: run.id === judged.id ? run.problems.map(({ message }) => clip(message, 500)) : [],
      aside,
      incidents: [
        ...(onsets.has(run.id) && !aside ? ['regression' as const] : []),
        ...(outage ? ['outage' as const] : []),
      ],
    };
  });
}
