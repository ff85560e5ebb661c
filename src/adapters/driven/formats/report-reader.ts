import type { Hash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Report } from '../../../domain/report.js';
import type { ReportReader } from '../../../ports/report-reader.js';
import { ALLURE_PART, AllureResults } from './allure.js';
import { combine } from './combine.js';
import { packingOf, peek } from './content.js';
import { newHash, withChunks } from './disk.js';
import { findReports } from './find.js';
import { Findings } from './findings.js';
import type { RunnerContext } from './format.js';
import { addAllurePart, failedReport, readPlain } from './read-plain.js';
import { unpack } from './unpack.js';

interface Reading {
  readonly hash?: Hash;
  readonly signal?: AbortSignal;
  readonly context?: RunnerContext;
}

async function readPath(path: string, reading: Reading): Promise<Report[]> {
  const { signal, context } = reading;
  const escalate = (): void => signal?.throwIfAborted();
  try {
    if (statSync(path).isDirectory()) {
      const results = new AllureResults(new Findings(path, path));
      for (const name of readdirSync(path)
        .filter((each) => ALLURE_PART.test(each))
        .sort()) {
        await withChunks(join(path, name), reading, async (chunks) =>
          addAllurePart(results, name, await peek(chunks), escalate),
        );
      }
      return [results.report()];
    }
    return await withChunks(path, reading, async (chunks, size) => {
      const content = await peek(chunks);
      if (!packingOf(content.head)) return [await readPlain(path, content, escalate, context)];
      return unpack(path, content, size, signal);
    });
  } catch (error) {
    escalate();
    return [failedReport(new Findings(path), error)];
  }
}

export const reportReader: ReportReader = {
  find: findReports,
  combine,
  readAhead: (_coming, use) => use(reportReader.read),
  async read({ path }, signal) {
    const hash = newHash();
    const reports = await readPath(path, { hash, signal });
    return { digest: hash.digest('hex'), reports };
  },
};

/** Reads the one report that a runner was asked to write. */
export async function readJsonReport(path: string, context: RunnerContext): Promise<Report> {
  return (await readPath(path, { context }))[0]!;
}
