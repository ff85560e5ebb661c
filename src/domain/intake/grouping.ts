import { groupsOf } from '../analysis/grouping.js';
import type { Report, RunMetadata } from '../report.js';
import { baseId } from '../test-case.js';
import { platformOf } from './legs.js';
import { isMerged } from './merged.js';
import { rankOf, sortNaturally } from './order.js';
import { numbersIn, patternOf, sharedNumber, withoutHashes, type PathFacts } from './path-facts.js';
import { mostlyShared } from './retries.js';

/** No build takes this long between two of its reports. Nightly builds are further apart. */
const LONGEST_PAUSE_MS = 12 * 3_600_000;

/** The jobs of one build start about this close together. */
const JOBS_APART_MS = 10 * 60_000;

/** Enough of a report file to say which run it belongs to. */
export interface Sketch {
  /** Relative to the report location, with forward slashes. */
  readonly path: string;
  readonly named: PathFacts;
  readonly format: string;
  readonly metadata: RunMetadata;
  readonly modifiedAt: number;
  readonly durationMs: number;
  readonly tests: number;
  /** From `fingerprints`. */
  prints(): Float64Array;
}

/** Files in different lanes may hold the same tests within one run: a second format, a matrix leg or a retry. */
function laneOf({ path, named, format, metadata }: Sketch): number {
  const inBuild = named.build !== undefined && !named.day;
  const shard = metadata.shard ?? named.shard;
  // Within a build, only a numbered series of files in one folder is taken for several runs.
  const folders = inBuild && folderOf({ path });
  const name = (inBuild || metadata.build !== undefined) && patternOf(withoutHashes(path));
  return hashOf([format, platformOf(path), isMerged(path), named.retry?.attempt, shard?.index, folders, name].join());
}

/** 52 bits, so that the sum of two is still exact. */
function hashOf(text: string): number {
  let [high, low] = [0, 0x811c9dc5];
  for (let i = 0; i < text.length; i++) {
    high = Math.imul(high ^ text.charCodeAt(i), 0x9e3779b1);
    low = Math.imul(low ^ text.charCodeAt(i), 0x01000193);
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}

/** A hash of each test's id, so that a long history can be grouped without holding its tests. */
export function fingerprints({ cases }: Report): Float64Array {
  return new Float64Array(cases.map((testCase) => hashOf(baseId(testCase))));
}

/** What the reports' own properties say of their build; empty when they say nothing. */
export function identityOf(files: readonly Sketch[]): string {
  const { suite, environment, build, commit } = metadataOf(files);
  return [suite, environment, build ?? commit].join('|').replace(/^\|+$/, '');
}

export function metadataOf(files: readonly Sketch[]): RunMetadata {
  const first = <K extends keyof RunMetadata>(key: K): RunMetadata[K] =>
    files.find(({ metadata }) => metadata[key] !== undefined)?.metadata[key];
  const starts = files.flatMap(({ metadata }) => metadata.startedAt ?? []);
  return {
    suite: first('suite'),
    build: first('build'),
    commit: first('commit'),
    branch: first('branch'),
    environment: first('environment'),
    url: first('url'),
    startedAt: starts.length > 0 ? starts.reduce((a, b) => Math.min(a, b)) : undefined,
  };
}

/** A run being put together. */
class Gathering<T extends Sketch> {
  readonly files: T[] = [];
  private readonly prints = new Set<number>();
  private printed = 0;
  private commit?: string;
  private readonly started = { from: Infinity, to: -Infinity };
  private readonly written = { from: Infinity, to: -Infinity };

  constructor(
    files: readonly T[],
    private readonly lane: (file: T) => number = laneOf,
  ) {
    this.add(files);
  }

  add(files: readonly T[]): void {
    const widen = (span: { from: number; to: number }, from: number, to: number): void => {
      [span.from, span.to] = [Math.min(span.from, from), Math.max(span.to, to)];
    };
    for (const file of files) {
      this.files.push(file);
      this.commit ??= file.metadata.commit;
      const start = file.metadata.startedAt ?? file.named.date;
      if (start !== undefined) widen(this.started, start, start + file.durationMs);
      widen(this.written, file.modifiedAt - file.durationMs, file.modifiedAt);
    }
  }

  accepts(files: readonly T[]): boolean {
    const other = new Gathering(files);
    if (this.commit && other.commit && this.commit !== other.commit) return false;
    const dated = this.started.from < Infinity && other.started.from < Infinity;
    const [a, b] = dated ? [this.started, other.started] : [this.written, other.written];
    const oneBuild = files.some(({ metadata, named }) => (metadata.build ?? named.build) !== undefined);
    if (!oneBuild && Math.max(a.from - b.to, b.from - a.to) > LONGEST_PAUSE_MS) return false;
    return !this.repeats(files) || this.ranBeside(files);
  }

  /** Runs of one suite follow each other, so what starts while its tests are still running elsewhere is a matrix leg. */
  private ranBeside(files: readonly T[]): boolean {
    const start = metadataOf(files).startedAt;
    const seriesOf = ({ path }: T): string => patternOf(withoutHashes(path));
    const series = seriesOf(files[0]!);
    const isWithin =
      start !== undefined &&
      start >= this.started.from &&
      start < Math.min(this.started.to, this.started.from + 60_000);
    // A tool that stamps all its reports alike says nothing of when they ran.
    const isFixedStamp = start === this.started.from && folderOf(files[0]!) === folderOf(this.files[0]!);
    return isWithin && !isFixedStamp && !this.files.some((file) => seriesOf(file) === series);
  }

  repeats(files: readonly T[]): boolean {
    for (; this.printed < this.files.length; this.printed++) {
      const file = this.files[this.printed]!;
      const lane = this.lane(file);
      for (const print of file.prints()) this.prints.add(print + lane);
    }
    let [shared, tests] = [0, 0];
    for (const file of files) {
      tests += file.tests;
      const lane = this.lane(file);
      for (const print of file.prints()) if (this.prints.has(print + lane)) shared++;
    }
    return mostlyShared(shared, tests, this.prints.size);
  }
}

/** Whether `late` files can be part of the run that `files` make. */
export function belongTogether(files: readonly Sketch[], late: readonly Sketch[]): boolean {
  const [ours, theirs] = [identityOf(files), identityOf(late)];
  return (ours === theirs || !ours || !theirs) && new Gathering(files).accepts(late);
}

/** Whether `later` holds mostly the same tests as `files`, in whatever lane. */
export function repeatedBy(files: readonly Sketch[], later: readonly Sketch[]): boolean {
  return new Gathering(files, () => 0).repeats(later);
}

/** Whether folders such as 4001/ and 4002/ hold two jobs of one build: they ran different tests at the same time. */
export function areJobsOfOneBuild(files: readonly Sketch[], next: readonly Sketch[]): boolean {
  const [ours, theirs] = [metadataOf(files), metadataOf(next)];
  if (!(Math.abs(ours.startedAt! - theirs.startedAt!) <= JOBS_APART_MS) || identityOf(files) !== identityOf(next))
    return false;
  return (
    [files, next].every((run) => run[0]!.named.mayBeJob && run.some(({ tests }) => tests > 0)) &&
    !repeatedBy(files, next)
  );
}

/**
 * Sorts files whose paths name the same build, or none, into runs. Files with different tests are parts of one run,
 * and a file that repeats tests starts the next. Each folder is settled first, so that a folder per build stays whole.
 */
export function groupIntoRuns<T extends Sketch>(files: readonly T[]): T[][] {
  if (files.length === 1) return [[...files]];
  const tested = files.filter(({ tests }) => tests > 0);
  const units = groupsOf(tested, folderOf).flatMap((siblings) => {
    const numbers = new Map(siblings.map((file) => [file, numbersIn(file.path)]));
    const by = (orderOf: (file: T) => string): { files: T[]; order: string }[] => {
      const runs = gather(siblings.map((file) => ({ files: [file], order: orderOf(file) })));
      return runs.map((run) => ({ files: run, order: runs.length > 1 ? orderOf(run[0]!) : '' }));
    };
    const forward = by((file) => numbers.get(file)!.join(' '));
    if (forward.length === 1 || numbers.get(siblings[0]!)!.length < 2) return forward;
    // In junit-2-101.xml, either number may be the build's. The wrong one breaks runs up.
    const backward = by((file) => numbers.get(file)!.toReversed().join(' '));
    return backward.length < forward.length ? backward : forward;
  });
  const runs = gather(units);
  placeTestless(
    files.filter(({ tests }) => tests === 0),
    runs,
  );
  return sortNaturally(runs, (run) => [rankOf(run[0]!.path, metadataOf(run).build)?.[1] ?? '~', run[0]!.path]);
}

function gather<T extends Sketch>(units: readonly { files: T[]; order: string }[]): T[][] {
  const described = sortNaturally(units, ({ order, files }) => [order, files[0]!.path]).map((unit) => ({
    ...unit,
    identity: identityOf(unit.files),
    start: metadataOf(unit.files).startedAt ?? unit.files[0]!.named.date,
  }));
  if (described.every(({ start }) => start !== undefined)) described.sort((a, b) => a.start! - b.start!);
  // Files that say nothing of their build go with the others when those all say the same.
  const oneIdentity = new Set(described.map(({ identity }) => identity).filter(Boolean)).size <= 1;
  const runs: T[][] = [];
  for (const kin of Map.groupBy(described, ({ identity }) => (oneIdentity ? '' : identity)).values()) {
    let current: Gathering<T> | undefined;
    for (const { files } of kin) {
      if (current?.accepts(files)) current.add(files);
      else runs.push((current = new Gathering(files)).files);
    }
  }
  return runs;
}

/** A damaged or empty file has no tests to go by, only its place and its name. */
function placeTestless<T extends Sketch>(files: readonly T[], runs: T[][]): void {
  if (files.length === 0) return;
  const homes = runs.map((run) => ({
    run,
    folders: new Set(run.map(folderOf)),
    identity: identityOf(run),
    number: sharedNumber(run.map(({ path }) => path)),
  }));
  const homeless: T[] = [];
  for (const file of files) {
    const near = homes.filter(({ folders }) => folders.has(folderOf(file)));
    const [identity, number] = [identityOf([file]), sharedNumber([file.path])];
    const fitting = (near.length > 0 ? near : homes).filter(
      (home) => !identity || !home.identity || home.identity === identity,
    );
    const home = fitting.length === 1 ? fitting[0] : fitting.find((home) => number && home.number === number);
    (home?.run ?? homeless).push(file);
  }
  const apart = (file: T): string => (homes.length > 1 ? file.path : identityOf([file]));
  for (const run of Map.groupBy(homeless, apart).values()) runs.push(run);
}

export function folderOf({ path }: Pick<Sketch, 'path'>): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}
