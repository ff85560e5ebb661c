import { crc32, gunzipSync, gzipSync } from 'node:zlib';
import { WhyredError } from '../../../domain/errors.js';
import { STATUS_CODE, STATUS_OF_CODE, type Failure, type PackedRun } from '../../../domain/history.js';
import type { TestRun } from '../../../domain/run.js';
import type { TestResult } from '../../../domain/test-case.js';
import type { ResultQuery } from '../../../ports/history-store.js';

/** Lists are packed this many items at a time, so that no run needs one huge string. */
const CHUNK = 2_000;
const NEWLINE = 10;

/** libsql hands blobs back as ArrayBuffers. */
type Bytes = Uint8Array | ArrayBuffer;

function damaged(): WhyredError {
  return new WhyredError(
    'store',
    'The history is corrupt: one of its records fails its check. It was left as it is.',
    'Restore it from a backup, or move .whyred/history.db* aside: whyred then starts anew from the reports that still exist.',
  );
}

/** The database checks its own structure, but not the content of a row. */
export function intact<T>(decode: () => T): T {
  try {
    return decode();
  } catch {
    throw damaged();
  }
}

/** Lines of JSON arrays, each a gzip member. The checksum is what catches a damaged blob. */
export function packList(items: Iterable<unknown>): Buffer {
  const members: Buffer[] = [];
  let chunk: unknown[] = [];
  const flush = (): void => {
    members.push(gzipSync(`${JSON.stringify(chunk)}\n`, { level: 1 }));
    chunk = [];
  };
  for (const item of items) if (chunk.push(item) === CHUNK) flush();
  if (chunk.length > 0) flush();
  return Buffer.concat(members);
}

export function* unpackList<T>(packed: Bytes): Generator<T> {
  if (packed.byteLength === 0) return;
  const lines = intact(() => gunzipSync(packed));
  for (let start = 0, end; (end = lines.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
    yield* JSON.parse(lines.toString('utf8', start, end)) as T[];
  }
}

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

export function unpackColumns(packed: Bytes): Columns {
  // A pooled Buffer is copied, since its offset need not suit a typed array.
  const bytes = Buffer.from(ArrayBuffer.isView(packed) ? new Uint8Array(packed).buffer : packed);
  if (bytes.length < 4 || bytes.readUInt32LE() !== crc32(bytes.subarray(4))) throw damaged();
  return columnsOver(bytes.buffer);
}

/** Where a test belongs. Neighbours mostly share it, so it is stored only where it changes. */
type Place = Pick<TestResult, 'classname' | 'group' | 'project' | 'file'>;
/** What the columns, the id and the failures do not say of a result; 0 for nothing. */
type Detail = 0 | (Partial<Omit<TestResult, keyof Place>> & { readonly at?: Place });

export interface PackedResults<B = Bytes> {
  readonly columns: B;
  readonly failures: B;
  readonly details: B;
}

export function packResults(results: readonly TestResult[], numberOf: (id: string) => number): PackedResults<Buffer> {
  const columns = Buffer.from(new ArrayBuffer(4 + results.length * 9));
  const { tests, durations, statuses } = columnsOver(columns.buffer);
  const failures: Failure[] = [];
  for (let i = 0; i < results.length; i++) {
    const result = results[i]!;
    const { status } = result;
    const test = (tests[i] = numberOf(result.id));
    durations[i] = result.durationMs;
    statuses[i] = STATUS_CODE[status];
    if (status === 'failed' || status === 'flaky') {
      const failedAttempts = result.attempts?.filter((attempt) => attempt.status === 'failed').length || 1;
      failures.push({ test, status, error: result.error ?? { message: '' }, failedAttempts });
    }
  }
  columns.writeUInt32LE(crc32(columns.subarray(4)));
  return { columns, failures: packList(failures), details: packList(detailsOf(results)) };
}

function* detailsOf(results: readonly TestResult[]): Generator<Detail> {
  let previous: Place | undefined;
  for (const result of results) {
    const { classname, group, project, file, status, line, attempts, attachments, skipReason, tags, selector } = result;
    const moved =
      classname !== previous?.classname ||
      group !== previous.group ||
      project !== previous.project ||
      file !== previous.file;
    previous = result;
    const at = moved ? { classname, group, project, file } : undefined;
    const name = result.id.length === baseIdLength(result) ? undefined : result.name;
    const failed = status === 'failed' || status === 'flaky';
    const output = failed ? result.output : undefined;
    const error = failed ? undefined : result.error;
    const anything = at ?? name ?? line ?? error ?? attempts ?? output ?? attachments ?? skipReason ?? tags ?? selector;
    yield anything === undefined
      ? 0
      : { at, name, line, error, attempts, output, attachments, skipReason, tags, selector };
  }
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
  const ids = query.ids && new Set(query.ids);
  const results: TestResult[] = [];
  let place!: Place;
  let index = 0;
  for (const detail of unpackList<Detail>(packed.details)) {
    const i = index++;
    if (detail !== 0 && detail.at) place = detail.at;
    const status = STATUS_OF_CODE[statuses[i]!]!;
    const failure = status === 'failed' || status === 'flaky' ? (failures.next().value as Failure) : undefined;
    if (query.statuses?.includes(status) === false) continue;
    const id = idOf(tests[i]!);
    if (ids?.has(id) === false) continue;
    const duration = durations[i]!;
    const durationMs = Number.isInteger(duration) ? duration : Number(duration.toPrecision(7));
    const result = { id, name: nameWithin(id, place), status, durationMs, ...place };
    if (failure) Object.assign(result, { error: failure.error });
    if (detail !== 0) {
      const { at, ...own } = detail;
      Object.assign(result, own);
    }
    results.push(result);
  }
  return results;
}
