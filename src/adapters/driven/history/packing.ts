import { crc32 } from 'node:zlib';
import { PASSED, STATUS_CODE, STATUS_OF_CODE, type Failure, type PackedRun } from '../../../domain/history.js';
import type { TestRun } from '../../../domain/run.js';
import { hasExtras, isSamePlace, type Place, type TestResult } from '../../../domain/test-case.js';
import type { ResultQuery } from '../../../ports/history-store.js';
import { damaged, ListPacker, packList, unpackList } from './packed-lists.js';

type Columns = Pick<PackedRun, 'tests' | 'durations' | 'statuses'>;

/** Little-endian: a checksum of the rest, all the numbers, then the durations, then the statuses. */
function columnsOver(buffer: ArrayBufferLike): Columns {
  const count = (buffer.byteLength - 4) / 9;
  return {
    tests: new Uint32Array(buffer, 4, count),
    durations: new Float32Array(buffer, 4 + count * 4, count),
    statuses: new Uint8Array(buffer, 4 + count * 8, count),
  };
}

export function unpackColumns(packed: Uint8Array): Columns {
  // A pooled Buffer is copied, since its offset need not suit a typed array.
  const bytes = Buffer.from(new Uint8Array(packed).buffer);
  if (bytes.length < 4 || bytes.readUInt32LE() !== crc32(bytes.subarray(4))) throw damaged();
  return columnsOver(bytes.buffer);
}

/** What the columns, the id and the failures do not say of a result. Most results need none. */
interface Detail extends Partial<Omit<TestResult, keyof Place>> {
  /** How many results without a detail lie between the last detail's and this one's. */
  readonly gap?: number;
  /** Stored only where it changes. */
  readonly at?: Place;
}

export interface PackedResults {
  readonly columns: Uint8Array;
  readonly failures: Uint8Array;
  readonly details: Uint8Array;
}

/** The results as they are stored, and as `unpackRun` would give them back. */
export function packResults(
  results: readonly TestResult[],
  numbers: Uint32Array,
): { readonly stored: PackedResults; readonly unpacked: Omit<PackedRun, 'run'> } {
  const columns = Buffer.from(new ArrayBuffer(4 + results.length * 9));
  const { tests, durations, statuses } = columnsOver(columns.buffer);
  tests.set(numbers);
  const failures: Failure[] = [];
  const details = new ListPacker<Detail>();
  let previous: Place | undefined;
  let gap = 0;
  results.forEach((result, i) => {
    const { status } = result;
    durations[i] = result.durationMs;
    statuses[i] = status === 'passed' ? PASSED : STATUS_CODE[status];
    if (status === 'failed' || status === 'flaky') failures.push(failureOf(result, status, numbers[i]!));
    const moved = !previous || !isSamePlace(result, previous);
    const renamed = result.id.length !== baseIdLength(result);
    if (moved || renamed || result.line !== undefined || hasExtras(result)) {
      details.add(detailOf(result, gap, moved, renamed));
      gap = 0;
    } else gap++;
    previous = result;
  });
  columns.writeUInt32LE(crc32(columns.subarray(4)));
  return {
    stored: { columns, failures: packList(failures), details: details.end() },
    unpacked: { tests, durations, statuses, failures },
  };
}

function failureOf({ error, attempts }: TestResult, status: Failure['status'], test: number): Failure {
  const failedAttempts = attempts?.filter((attempt) => attempt.status === 'failed').length || 1;
  return { test, status, error: error ?? { message: '' }, failedAttempts };
}

function detailOf(result: TestResult, gap: number, moved: boolean, renamed: boolean): Detail {
  const { classname, group, project, file, status, line, attempts, attachments, skipReason, tags, selector } = result;
  const failed = status === 'failed' || status === 'flaky';
  return {
    gap: gap || undefined,
    at: moved ? { classname, group, project, file } : undefined,
    name: renamed ? result.name : undefined,
    error: failed ? undefined : result.error,
    output: failed ? result.output : undefined,
    line,
    attempts,
    attachments,
    skipReason,
    tags,
    selector,
  };
}

/** An id of this length is the test's `baseId`, and so holds its name; a repeated name's id is longer. */
function baseIdLength({ classname, name, project }: TestResult): number {
  return classname.length + 2 + name.length + (project ? project.length + 3 : 0);
}

/** The reverse of `baseId`. */
function nameWithin(id: string, { classname, project }: Place): string {
  return id.slice(classname.length + 2, project ? -project.length - 3 : undefined);
}

export function unpackRun(run: TestRun, packed: Omit<PackedResults, 'details'>): PackedRun {
  return { run, ...unpackColumns(packed.columns), failures: [...unpackList<Failure>(packed.failures)] };
}

export function unpackResults(
  packed: PackedResults,
  idOf: (test: number) => string,
  query: ResultQuery = {},
): TestResult[] {
  const { tests, durations, statuses } = unpackColumns(packed.columns);
  const failures = unpackList<Failure>(packed.failures);
  const details = unpackList<Detail>(packed.details);
  const ids = query.ids && new Set(query.ids);
  const wanted = STATUS_OF_CODE.map((status) => !query.statuses || query.statuses.includes(status!));
  const results: TestResult[] = [];
  let place!: Place;
  let coming = details.next().value as Detail | undefined;
  let gap = coming?.gap ?? 0;
  for (let i = 0; i < tests.length; i++) {
    let detail: Detail | undefined;
    if (gap-- === 0) {
      detail = coming;
      place = detail?.at ?? place;
      coming = details.next().value as Detail | undefined;
      gap = coming ? (coming.gap ?? 0) : Infinity;
    }
    const status = STATUS_OF_CODE[statuses[i]!]!;
    const failure = status === 'failed' || status === 'flaky' ? (failures.next().value as Failure) : undefined;
    if (!wanted[statuses[i]!]) continue;
    const id = idOf(tests[i]!);
    if (ids?.has(id) === false) continue;
    const duration = durations[i]!;
    const durationMs = Number.isInteger(duration) ? duration : Number(duration.toPrecision(7));
    const { classname, group, project, file } = place;
    const result = { id, classname, name: nameWithin(id, place), group, project, file, status, durationMs };
    if (failure) Object.assign(result, { error: failure.error });
    if (detail) {
      const { gap: _gap, at: _at, ...own } = detail;
      Object.assign(result, own);
    }
    results.push(result);
  }
  return results;
}
