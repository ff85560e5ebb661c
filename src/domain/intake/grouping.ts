import type { Report, RunMetadata } from '../report.js';
import { baseId } from '../test-case.js';
import { platformOf } from './legs.js';
import { naturally, numbersIn, patternOf, sharedNumber, type PathFacts } from './path-facts.js';
import { mostlyShared } from './retries.js';

/** No build takes this long between two of its reports. Nightly builds are further apart. */
const LONGEST_PAUSE_MS = 12 * 3_600_000;

/** Enough of a report file to say which run it belongs to. */
export interface Sketch {
  /** Relative to the report location, with forward slashes. */
  readonly path: string;
  readonly named: PathFacts;
  readonly metadata: RunMetadata;
  readonly modifiedAt: number;
  readonly durationMs: number;
  readonly tests: number;
  /** From `fingerprints`. */
  prints(): Float64Array;
}

/** Files in different lanes may hold the same tests within one run: a second format, a matrix leg or a retry. */
function laneOf(path: string, named: PathFacts, { format, metadata }: Report): string {
  const oneBuild = metadata.build !== undefined || (named.build !== undefined && !named.day);
  const shard = metadata.shard ?? named.shard;
  return [format, platformOf(path), named.retry?.attempt, shard?.index, oneBuild && patternOf(path)].join();
}

/** A 52-bit hash of each test's id and lane, so that a long history can be grouped without holding its tests. */
export function fingerprints(path: string, named: PathFacts, report: Report): Float64Array {
  const hash = (text: string, seed: number): number => {
    let [high, low] = [Math.floor(seed / 2 ** 32), seed | 0];
    for (let i = 0; i < text.length; i++) {
      high = Math.imul(high ^ text.charCodeAt(i), 0x9e3779b1);
      low = Math.imul(low ^ text.charCodeAt(i), 0x01000193);
    }
    return (high >>> 12) * 2 ** 32 + (low >>> 0);
  };
  const lane = hash(laneOf(path, named, report), 0x811c9dc5);
  return new Float64Array(report.cases.map((testCase) => hash(baseId(testCase), lane)));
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

  constructor(files: readonly T[]) {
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

    for (; this.printed < this.files.length; this.printed++) {
      for (const print of this.files[this.printed]!.prints()) this.prints.add(print);
    }
    let [shared, tests] = [0, 0];
    for (const file of files) {
      tests += file.tests;
      for (const print of file.prints()) if (this.prints.has(print)) shared++;
    }
    return !mostlyShared(shared, tests, this.prints.size);
  }
}

/** Whether `late` files can be part of the run that `files` make. */
export function belongTogether(files: readonly Sketch[], late: readonly Sketch[]): boolean {
  const [ours, theirs] = [identityOf(files), identityOf(late)];
  return (ours === theirs || !ours || !theirs) && new Gathering(files).accepts(late);
}

/**
 * Sorts files whose paths name the same build, or none, into runs. Files with different tests are parts of one run,
 * and a file that repeats tests starts the next. Each folder is settled first, so that a folder per build stays whole.
 */
export function groupIntoRuns<T extends Sketch>(files: readonly T[]): T[][] {
  if (files.length === 1) return [[...files]];
  const tested = files.filter(({ tests }) => tests > 0);
  const numberKey = ({ path }: T): string => numbersIn(path).join(' ');
  const units = [...groupBy(tested, folderOf).values()].flatMap((siblings) => {
    const runs = gather(siblings.map((file) => ({ files: [file], order: numberKey(file) })));
    return runs.map((run) => ({ files: run, order: runs.length > 1 ? numberKey(run[0]!) : '' }));
  });
  const runs = gather(units);
  placeTestless(
    files.filter(({ tests }) => tests === 0),
    runs,
  );
  return runs.sort((a, b) => naturally(a[0]!.path, b[0]!.path));
}

function gather<T extends Sketch>(units: readonly { files: T[]; order: string }[]): T[][] {
  const described = units.map((unit) => ({
    ...unit,
    identity: identityOf(unit.files),
    start: metadataOf(unit.files).startedAt ?? unit.files[0]!.named.date,
  }));
  const dated = described.every(({ start }) => start !== undefined);
  described.sort(
    (a, b) =>
      (dated ? a.start! - b.start! : 0) || naturally(a.order, b.order) || naturally(a.files[0]!.path, b.files[0]!.path),
  );
  // Files that say nothing of their build go with the others when those all say the same.
  const oneIdentity = new Set(described.map(({ identity }) => identity).filter(Boolean)).size <= 1;
  const runs: T[][] = [];
  for (const kin of groupBy(described, ({ identity }) => (oneIdentity ? '' : identity)).values()) {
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
  for (const run of groupBy(homeless, apart).values()) runs.push(run);
}

function folderOf({ path }: Sketch): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
