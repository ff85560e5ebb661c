import { fingerprints, type Sketch } from '../../../../domain/intake/grouping.js';
import { asOneReport, type Piece } from '../../../../domain/intake/join-run.js';
import { pathFacts } from '../../../../domain/intake/path-facts.js';
import type { Report } from '../../../../domain/report.js';
import { durationOf } from '../../../../domain/test-case.js';
import type { ReportReader } from '../../../../ports/report-reader.js';
import type { Listed } from './listing.js';

/** Past this, files that await grouping are remembered by their fingerprints and read again when their run is saved. */
const HELD = { tests: 500_000, bytes: 100_000_000 };
/** A clock that was never set. */
const EARLIEST_START = Date.UTC(2000, 0, 2);
/** Formats that are whole after any line or file, so that an unfinished report need not look damaged. */
const OPEN_ENDED = /^(?:go|tap|allure)/;

export interface Read extends Sketch, Listed {
  readonly digest: string;
  /** Some other kind of file. */
  readonly foreign: boolean;
  readonly mayGrow: boolean;
  /** Hands the tests over, and lets go of them. */
  take(): Promise<Piece>;
}

/** Reads files that will be grouped together, within one memory allowance. */
export function createReading(
  reader: Pick<ReportReader, 'read' | 'combine'>,
  signal: AbortSignal,
): (listed: Listed) => Promise<Read> {
  const held = { tests: 0, bytes: 0 };

  async function load({ file, name }: Listed): Promise<{ digest: string; report: Report; foreign: boolean }> {
    signal.throwIfAborted();
    const { digest, reports } = await reader.read(file, signal);
    const report = asOneReport(name, reports.length > 1 ? reader.combine(reports) : reports);
    return { digest, report: { ...report, foreign: false }, foreign: reports.every(({ foreign }) => foreign) };
  }

  return async (listed) => {
    const { file, name, path } = listed;
    const named = pathFacts(path);
    const loaded = await load(listed);
    const { digest, foreign } = loaded;
    let report: Report | undefined = loaded.report;
    const { startedAt = 0, shard = named.shard } = report.metadata;
    let prints: Float64Array | undefined;
    const read: Read = {
      ...{ file, name, path, named, digest, foreign },
      format: report.format,
      metadata: { ...report.metadata, startedAt: startedAt > EARLIEST_START ? startedAt : undefined },
      modifiedAt: file.modifiedAt,
      durationMs: durationOf(report.cases),
      tests: report.cases.length,
      mayGrow: OPEN_ENDED.test(report.format) || report.problems.some(({ kind }) => kind === 'damaged'),
      prints: () => (prints ??= fingerprints(report!)),
      async take() {
        const taken = report ?? (await load(listed)).report;
        report = undefined;
        const { of, attempt } = named.retry ?? {};
        return { digest, shard, attempt, report: of ? { ...taken, file: name.replace(of, '') } : taken };
      },
    };
    const isFirst = held.bytes === 0;
    held.tests += read.tests;
    held.bytes += file.size;
    if (!isFirst && (held.tests > HELD.tests || held.bytes > HELD.bytes)) {
      read.prints();
      report = undefined;
    }
    return read;
  };
}
