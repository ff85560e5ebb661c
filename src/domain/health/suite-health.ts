import type { Cause, Cluster, FlakyTest, Incident, Timings, Trend, Triage } from '../analysis/findings.js';
import { groupsOf } from '../analysis/grouping.js';
import { classOf, headline } from '../analysis/signature.js';
import { titleOf } from '../bugs/write-up.js';
import type { History } from '../history.js';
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
  /** What the clusters' cells point into. Its last full run is the judged one. */
  readonly history: History;
  readonly triage: Triage;
  /** The judged run's, in words. */
  readonly problems: readonly string[];
  /** Open and fixed. */
  readonly incidents: readonly Incident[];
  readonly flakes: readonly FlakyTest[];
  readonly clusters: readonly Cluster[];
  readonly timings: Timings;
  readonly trend?: Trend;
}

type BugOf = (fingerprints: readonly string[]) => BugLink | undefined;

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

/** A regression's cause also holds undecided failures that look like it. Here each failure keeps its own verdict. */
function failingIn({ causes, failures }: Triage): (Omit<Cause, 'tests'> & { tests: string[] })[] {
  const causeOf = new Map(causes.map((cause) => [cause.id, cause]));
  const failed = failures.filter(({ status }) => status === 'failed');
  return groupsOf(failed, ({ cause, verdict }) => `${cause} ${verdict}`).map((members) => {
    const { verdict, confidence, evidence, error, cause: id } = members[0]!;
    const cause = causeOf.get(id)!;
    const own = verdict !== cause.verdict && { verdict, confidence, evidence, error, title: headline(error) };
    return { ...cause, ...own, tests: members.map((member) => member.id) };
  });
}

function findingsIn({ triage, ...found }: SuiteFindings, bugOf: BugOf): Finding[] {
  const incidents = found.incidents.filter(({ fixedIn }) => !fixedIn);
  const failing = failingIn(triage);
  const regressions = failing.filter(({ verdict }) => verdict === 'regression');
  const regressionOf = new Map(regressions.flatMap((cause) => cause.tests.map((id) => [id, cause])));
  const incidentOf = new Map(incidents.flatMap((incident) => incident.tests.map((id) => [id, incident])));
  // A broken test that this run skipped or lost stays with its regression.
  const hidden = incidents.flatMap((incident) => {
    const tests = incident.tests.filter((id) => !regressionOf.has(id));
    const shown = incident.tests.map((id) => regressionOf.get(id)).find(Boolean);
    if (shown) shown.tests = [...new Set([...shown.tests, ...tests])];
    const evidence = ['It is still open, though the latest run does not show it.', ...incident.evidence];
    return shown ? [] : { ...incident, tests, evidence };
  });

  const findingOf = (cause: Cause, rank: number): Finding => {
    const { verdict, confidence, title, tests, evidence, firstBad, lastGood } = cause;
    const shared = { verdict, confidence, title, tests, evidence, error: keptError(cause.error, rank) };
    const bug = bugOf(cause.fingerprints);
    if (verdict !== 'regression') return { ...shared, bug };
    const incident = incidentOf.get(tests[0]!);
    const commits = (incident?.firstBad.id === firstBad.id && incident.commits) || [];
    // Among commits that touch nothing in the stack, the first is no likelier than the rest.
    const suspect = commits.length === 1 || commits[0]?.touches.length ? commits[0] : undefined;
    const name = tests[0]!.slice(classOf(tests[0]!).length + '::'.length) || tests[0]!;
    const draftTitle = titleOf({ cause, test: { name, error: cause.error } });
    return { ...shared, bug, firstBad, lastGood, suspect, draftTitle };
  };
  return [...failing, ...hidden]
    .sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) || b.tests.length - a.tests.length)
    .map(findingOf);
}

function causesIn({ clusters, triage }: SuiteFindings, bugOf: BugOf): ReportCause[] {
  return clusters.map(({ kind, title, error, tests, builds, lastSeen, fingerprints }, rank) => ({
    kind,
    title,
    error: keptError(error, rank),
    tests,
    builds,
    lastSeenAt: lastSeen.startedAt,
    current: lastSeen.id === triage.run.id,
    bug: bugOf(fingerprints),
  }));
}

function runsIn(found: SuiteFindings, findings: readonly Finding[]): ReportRun[] {
  const { history, clusters, incidents, trend } = found;
  const judged = found.triage.run;
  const trunk = new Set(trend?.points.map(({ run }) => run.id));
  const onsets = new Set([...findings, ...incidents].map(({ firstBad }) => firstBad?.id));
  const struck = new Set(clusters.flatMap(({ kind, cells }) => (kind === 'outage' ? cells.map(({ at }) => at) : [])));
  return history.runs.flatMap(({ run }, at) => {
    if (run.scope !== 'full') return [];
    const isJudged = run.id === judged.id;
    const marked = {
      regression: onsets.has(run.id),
      outage: isJudged ? findings.some(({ verdict }) => verdict === 'outage') : struck.has(at),
    };
    return {
      ...refOf(run),
      outcome: run.outcome,
      totals: run.totals,
      durationMs: run.durationMs,
      problems: isJudged ? found.problems.map((problem) => clip(problem, 500)) : [],
      aside: run.environment !== judged.environment || (run.branch !== judged.branch && !trunk.has(run.id)),
      incidents: (['regression', 'outage'] as const).filter((kind) => marked[kind]),
    };
  });
}
