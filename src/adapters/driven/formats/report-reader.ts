import { createHash } from 'node:crypto';
import { codeOf, messageOf } from '../../../domain/errors.js';
import type { Report } from '../../../domain/report.js';
import type { ReportReader } from '../../../ports/report-reader.js';
import { combine } from './combine.js';
import { peek, readContent } from './content.js';
import { withChunks } from './disk.js';
import { findReports } from './find.js';
import { Findings } from './findings.js';
import { Foreign, type RunnerContext } from './format.js';
import { REPORT_FORMATS } from './registry.js';

async function attempt(
  file: string,
  signal: AbortSignal | undefined,
  read: (out: Findings) => Promise<void>,
): Promise<Report> {
  const out = new Findings(file);
  try {
    await read(out);
  } catch (error) {
    signal?.throwIfAborted();
    out.damaged(codeOf(error) === 'ENOENT' ? 'the file is missing' : messageOf(error));
    if (error instanceof Foreign) return { ...out.report(), foreign: true };
  }
  return out.report();
}

export const reportReader: ReportReader = {
  find: findReports,
  combine,
  async read({ path }, signal) {
    const hash = createHash('sha1');
    const report = await attempt(path, signal, (out) =>
      withChunks(path, { hash, signal }, async (chunks) => readContent(await peek(chunks), REPORT_FORMATS, out)),
    );
    return { digest: hash.digest('hex'), reports: [report] };
  },
};

/** Reads the one report that a runner was asked to write. */
export function readJsonReport(path: string, context: RunnerContext): Promise<Report> {
  return attempt(path, undefined, (out) =>
    withChunks(path, {}, async (chunks) => readContent(await peek(chunks), REPORT_FORMATS, out, context)),
  );
}
