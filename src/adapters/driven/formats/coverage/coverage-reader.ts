import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { sumOf } from '../../../../domain/coverage.js';
import { WhyredError } from '../../../../domain/errors.js';
import type { CoverageReader } from '../../../../ports/coverage-reader.js';
import type { ReportFile } from '../../../../ports/report-reader.js';
import { groupsOf } from '../../../../domain/analysis/grouping.js';
import { peek, readContent } from '../content.js';
import { withChunks } from '../disk.js';
import { fileAt, isSkippedFolder } from '../find.js';
import { reasonOf } from '../read-plain.js';
import { COVERAGE_FORMATS } from './formats.js';
import { Tally } from './tally.js';

/** The names that tools write, the format that says most first. */
const NAMES = [
  /\/coverage-final\.json$/,
  /\/coverage-summary\.json$/,
  /\/(jacoco[^/]*|kover\/report[^/]*|jacoco\/[^/]+\/report)\.xml$/i,
  /\/(lcov[^/]*\.(info|dat)|[^/]+\.lcov|coverage\.(info|dat))$/i,
  /\/([^/]*cobertura[^/]*|coverage)\.xml$/i,
];
const DEEPEST = 8;
/** Files that one run wrote differ in age by less than this. */
const SAME_RUN_MS = 60_000;
const NO_REPORTS_IN = /^(\..*|venv|site-packages|__pycache__|vendor|classes|lcov-report|htmlcov)$/;
const REMEDY =
  'whyred reads Istanbul JSON, LCOV, Cobertura XML and JaCoCo XML. Run the tests with one of those coverage reporters on.';

const rankOf = (path: string): number => NAMES.findIndex((name) => name.test(path.replaceAll('\\', '/')));

async function under(folder: string, depth: number): Promise<ReportFile[]> {
  const found: ReportFile[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, entry.name);
    if (entry.isFile() && rankOf(path) >= 0) found.push(...fileAt(path));
    else if (
      entry.isDirectory() &&
      depth < DEEPEST &&
      !isSkippedFolder(entry.name) &&
      !NO_REPORTS_IN.test(entry.name)
    ) {
      found.push(...(await under(path, depth + 1)));
    }
  }
  return found;
}

export const coverageReader: CoverageReader = {
  async find(location) {
    const named = fileAt(location);
    if (named.length > 0) return named;
    const latestFirst = (await under(location, 0)).sort((a, b) => b.modifiedAt - a.modifiedAt);
    return groupsOf(latestFirst, ({ path }) => dirname(path)).map((files) => {
      const fresh = files.filter(({ modifiedAt }) => files[0]!.modifiedAt - modifiedAt < SAME_RUN_MS);
      return fresh.sort((a, b) => rankOf(a.path) - rankOf(b.path))[0]!;
    });
  },

  async read(path, signal) {
    const tally = new Tally();
    try {
      await withChunks(path, { signal }, async (chunks) => readContent(await peek(chunks), COVERAGE_FORMATS, tally));
    } catch (error) {
      signal?.throwIfAborted();
      throw new WhyredError('input', `${basename(path)} cannot be read as coverage: ${reasonOf(error)}.`, REMEDY);
    }
    const files = tally.results();
    const totals = sumOf(files);
    if (!totals.lines?.total) {
      throw new WhyredError(
        'input',
        `${basename(path)} measures no lines.`,
        'Check which source files the coverage tool is told to include.',
      );
    }
    return { file: path, format: tally.format, totals, files };
  },
};
