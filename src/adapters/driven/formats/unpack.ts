import { inNaturalOrder } from '../../../domain/intake/order.js';
import { posix } from 'node:path';
import type { Report } from '../../../domain/report.js';
import { ALLURE_PART, AllureResults, isAllureResult } from './allure.js';
import { Allowance, gunzip, Refusal, tarEntries, zipEntries, type Entry } from './archives.js';
import { packingOf, peek, type Peeked } from './content.js';
import { candidacy, isSkippedFolder, startsLikeReport } from './find.js';
import { Findings } from './findings.js';
import { Foreign } from './format.js';
import { LIMITS } from './limits.js';
import { addAllurePart, failedReport, readPlain } from './read-plain.js';

const TRACE = /(^|\/)(trace[^/]*|data\/[\da-f]{40})\.zip$/;

function wanted(name: string): boolean {
  const file = posix.basename(name);
  return (
    !name.endsWith('/') &&
    !TRACE.test(name) &&
    !name.split('/').some(isSkippedFolder) &&
    (!!candidacy(file) || ALLURE_PART.test(file))
  );
}

/** The reports in a zip, gzip or tar file. Nothing is written to disk. Each is named as if the archive were a folder. */
export async function unpack(path: string, content: Peeked, size: number, signal?: AbortSignal): Promise<Report[]> {
  const allowance = new Allowance(size, signal);

  async function read(file: string, content: Peeked, depth: number): Promise<Report[]> {
    const packing = packingOf(content.head);
    if (!packing) return [await readPlain(file, content, rethrowIfFatal)];
    if (depth >= LIMITS.archiveDepth)
      throw new Refusal(`its archives nest deeper than the limit of ${LIMITS.archiveDepth}`);
    if (packing === 'gzip') return read(file, await peek(gunzip(content.whole, allowance)), depth + 1);
    const entries =
      packing === 'tar' ? tarEntries(content.whole) : zipEntries(depth ? content.whole : path, wanted, allowance);
    const reports = await readEntries(file, entries, depth);
    if (reports.every(({ foreign }) => foreign)) throw new Foreign('the archive holds no test report');
    return inNaturalOrder(reports, (report) => report.file);
  }

  async function readEntries(archive: string, entries: AsyncIterable<Entry>, depth: number): Promise<Report[]> {
    const reports: Report[] = [];
    const allureFolders = new Map<string, AllureResults>();
    for await (const { name, open } of entries) {
      if (!wanted(name)) continue;
      const [file, base] = [`${archive}/${name}`, posix.basename(name)];
      try {
        const content = await peek(await open());
        const folder = posix.dirname(file);
        if (
          ALLURE_PART.test(base) &&
          (!base.endsWith('-result.json') ||
            allureFolders.get(folder)?.hasResults ||
            isAllureResult(base, () => content.text))
        ) {
          if (!allureFolders.has(folder)) allureFolders.set(folder, new AllureResults(new Findings(folder, folder)));
          await addAllurePart(allureFolders.get(folder)!, base, content, rethrowIfFatal);
        } else if (candidacy(base) === 'sure' || startsLikeReport(content.text)) {
          for (const report of await read(file, content, depth + 1)) reports.push(report);
        }
      } catch (error) {
        rethrowIfFatal(error);
        reports.push(failedReport(new Findings(file), error));
      }
    }
    return [...reports, ...[...allureFolders.values()].filter((each) => each.hasResults).map((each) => each.report())];
  }

  function rethrowIfFatal(error: unknown): void {
    signal?.throwIfAborted();
    if (error instanceof Refusal) throw error;
  }

  return read(path, content, 0);
}
