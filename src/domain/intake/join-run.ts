import { createHash } from 'node:crypto';
import { assembleRun, type RunFacts } from '../assemble-run.js';
import { casesOf, type Problem, type Report, type RunMetadata } from '../report.js';
import type { RunPart, RunRecord } from '../run.js';
import type { Mask } from '../secrets.js';
import { withNews } from './accounts.js';
import { gapsIn, type Precedent } from './gaps.js';
import { nameLegs } from './legs.js';
import { withoutMergedTests } from './merged.js';
import { foldRetry, isRed, repeatsTests } from './retries.js';

/** One file or job of a run. The report's `file` is the part's name. */
export interface Piece extends Omit<RunPart, 'name' | 'format' | 'tests' | 'problems'> {
  readonly report: Report;
  /** The name that an earlier attempt at it would have, if not its own. */
  readonly repeats?: string;
}

export interface Joining {
  readonly mask: Mask;
  readonly precedents?: readonly Precedent[];
  combine(reports: readonly Report[]): readonly Report[];
}

type Facts = Omit<RunFacts, 'problems' | 'parts'>;

export interface Addition {
  readonly facts: Facts;
  readonly pieces: readonly Piece[];
  /** The pieces are the CI service's account of the whole build, as it now stands. */
  readonly whole?: boolean;
}

/** The stored run with the pieces that it lacks; undefined when it has them all. */
export function joinRun(
  stored: RunRecord | undefined,
  { facts, pieces, whole }: Addition,
  joining: Joining,
): RunRecord | undefined {
  let held = stored ? piecesOf(stored) : [];
  const before = held;
  // What was said of a job that has since been retried no longer holds.
  if (whole)
    held = held.filter(({ report, interim }) => !interim && (report.cases.length > 0 || !isFromService(stored!.run)));
  if (stored && isFromService(stored.run) !== isFromService(facts)) {
    const testsIn = (some: readonly Piece[]): number => some.reduce((sum, { report }) => sum + report.cases.length, 0);
    if (!whole || testsIn(pieces) < testsIn(held)) {
      held = withNews(held, pieces, !whole && pieces.every(({ attempt }) => attempt !== undefined));
      const isSame = held.length === before.length && held.every((piece, i) => piece === before[i]);
      return isSame ? undefined : runOf(factsOf(stored), held, joining);
    }
    held = [];
  }
  let changed = held.length < before.length;
  // A report keeps its bytes, but not its name, on the way from a job's import to a folder.
  const elsewhere = new Set(stored && stored.run.source !== facts.source ? held.map(({ digest }) => digest) : []);
  const places = new Map<string, number[]>();
  const place = (name: string): number[] => places.getOrInsert(name, []);
  held.forEach(({ report }, i) => place(report.file).push(i));

  for (const { repeats, ...piece } of pieces) {
    if (elsewhere.has(piece.digest)) continue;
    const own = place(piece.report.file);
    const namesakes = own.length === 0 && repeats ? place(repeats) : own;
    if (namesakes.some((i) => held[i]!.digest === piece.digest || held[i]!.superseded?.includes(piece.digest)))
      continue;
    changed = true;
    const others = namesakes.filter((i) => piece.attempt === undefined || piece.attempt !== held[i]!.attempt);
    let retried = others.filter((i) => repeatsTests(held[i]!.report, piece.report));
    // Without tests to go by, a shared name may be another shard's, unless something tells the job.
    const isSameJob = namesakes === own && (facts.source !== 'import' || (piece.attempt ?? piece.shard) !== undefined);
    if (retried.length === 0 && isSameJob)
      retried = others.filter((i) => held[i]!.report.cases.length === 0 || piece.report.cases.length === 0);
    // Matrix legs can share a name. The leg that is run again is one that failed.
    const earlier = retried.find((i) => isRed(held[i]!.report)) ?? retried[0];
    if (earlier === undefined) own.push(held.push(piece) - 1);
    else held[earlier] = foldRetry(held[earlier]!, piece);
  }
  if (!changed) return undefined;
  const startedAt = Math.min(facts.startedAt, stored?.run.startedAt ?? Infinity);
  const given = Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined));
  return runOf(
    { ...facts, ...(stored && factsOf(stored)), ...given, key: stored?.run.key ?? facts.key, startedAt },
    held,
    joining,
  );
}

/** The run without those parts: null when no report is left, undefined when it had none of them. */
export function withoutParts(
  stored: RunRecord,
  parts: readonly RunPart[],
  joining: Joining,
): RunRecord | null | undefined {
  const gone = new Set(parts.map(({ name, digest }) => digest + name));
  const kept = piecesOf(stored).filter(({ report, digest }) => !gone.has(digest + report.file));
  if (kept.length === stored.parts.length) return undefined;
  return kept.length > 0 ? runOf(factsOf(stored), kept, joining) : null;
}

/** A part of a run that has no tests, only something to say. */
export function trouble(name: string, digest: string, problem: Problem): Piece {
  return { digest, report: { file: name, format: 'none', cases: [], problems: [problem], metadata: {} } };
}

/** The reports of one archive or job, as one. */
export function asOneReport(name: string, reports: readonly Report[]): Report {
  const [first] = reports;
  if (first && reports.length === 1) return { ...first, file: name };
  const starts = reports.flatMap(({ metadata }) => metadata.startedAt ?? []);
  return {
    file: name,
    format: first?.format ?? 'none',
    cases: casesOf(reports),
    problems: reports.flatMap(({ problems }) => problems),
    metadata: {
      ...first?.metadata,
      startedAt: starts.length > 0 ? starts.reduce((a, b) => Math.min(a, b)) : undefined,
      shard: reports.every(({ metadata }) => metadata.shard?.index === first?.metadata.shard?.index)
        ? first?.metadata.shard
        : undefined,
    },
  };
}

export function isFromService({ source }: Facts): boolean {
  return source === 'gitlab' || source === 'github';
}

function factsOf({ run }: RunRecord): Facts {
  const { outcome: _outcome, totals: _totals, problems: _problems, durationMs: _durationMs, ...facts } = run;
  return facts;
}

function piecesOf({ run, results, parts }: RunRecord): Piece[] {
  let [result, problem] = [0, 0];
  return parts.map(({ name, format = 'none', tests = 0, problems = 0, leg, ...part }) => {
    const cases = results
      .slice(result, (result += tests))
      .map((testCase) => (leg && testCase.project === leg ? { ...testCase, project: undefined } : testCase));
    const own = run.problems.slice(problem, (problem += problems));
    return { ...part, report: { file: name, format, cases, problems: own, metadata: {} } };
  });
}

function runOf(facts: Facts, pieces: readonly Piece[], { mask, combine, precedents = [] }: Joining): RunRecord {
  const counted = nameLegs(countOnce(pieces, combine));
  const parts = counted.map(({ report: { file, format, cases, problems }, ...part }) => ({
    ...part,
    name: file,
    format,
    tests: cases.length,
    problems: problems.length,
  }));
  const problems = isFromService(facts) ? [] : gapsIn(parts, precedents);
  const gaps: Report = { file: '', format: 'none', cases: [], problems, metadata: {} };
  return assembleRun({ ...facts, parts }, [...counted.map(({ report }) => report), gaps], mask);
}

/** A piece that only repeats another's tests in a second format stays, emptied, so that it is known to be imported. */
function countOnce(pieces: readonly Piece[], combine: Joining['combine']): readonly Piece[] {
  if (pieces.length === 1) return pieces;
  const kept = new Map<string, Report[]>();
  const reports = pieces.map(({ report }) => report);
  for (const report of withoutMergedTests(combine(reports)))
    kept.set(report.file, [...(kept.get(report.file) ?? []), report]);
  return pieces.map((piece) => ({
    ...piece,
    report: kept.get(piece.report.file)?.shift() ?? { ...piece.report, cases: [], problems: [] },
  }));
}

/** The key of a named build's run, the same from every job, machine and way of importing. */
export function buildKey({ suite, build, commit, branch, environment }: RunMetadata): string {
  return keyOf('build', suite, build, commit ?? branch, environment);
}

export function namesBuild(key: string): boolean {
  return key.startsWith('build:');
}

export function keyOf(kind: string, ...facts: readonly (string | undefined)[]): string {
  return `${kind}:${createHash('sha1').update(JSON.stringify(facts)).digest('hex')}`;
}
