import { closeSync, openSync, readdirSync, readSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { codeOf, messageOf, WhyredError } from '../../../domain/errors.js';
import { inNaturalOrder } from '../../../domain/intake/order.js';
import type { ReportFile } from '../../../ports/report-reader.js';
import { decodeText } from '../files/text-file.js';
import { ALLURE_PART, isAllureResult } from './allure.js';
import { breathe, needsBreath } from './disk.js';
import { REPORT_FORMATS } from './registry.js';

const REPORT_NAME = /\.(xml|json|jsonl|ndjson|trx|tap|junit|zip|gz|tgz|tar)$/i;
/** Mostly logs, but WebdriverIO, `go test` and TAP producers put reports in such files. */
const LOG_NAME = /\.(log|out|txt)$|^[^.]+$/i;
const SKIPPED_FOLDERS = new Set(['node_modules', '.git', '.whyred', '__MACOSX']);
const SNIFFED_BYTES = 4096;
/** Allure's attachments, and the resource forks that macOS adds to archives. */
const NEVER_A_REPORT = /-attachment(\.|$)|^\._/;

/** Whether a file met in a folder or archive is worth opening: surely, or only if its first bytes say so. */
export function candidacy(name: string): 'sure' | 'maybe' | undefined {
  if (NEVER_A_REPORT.test(name)) return undefined;
  return REPORT_NAME.test(name) ? 'sure' : LOG_NAME.test(name) ? 'maybe' : undefined;
}

export function startsLikeReport(head: string): boolean {
  return /^(?:<\?xml[^>]*>\s*)?<testsuite/.test(head) || REPORT_FORMATS.lines.some((format) => format.recognises(head));
}

export function isSkippedFolder(name: string): boolean {
  return SKIPPED_FOLDERS.has(name);
}

export async function findReports(location: string): Promise<ReportFile[]> {
  const found = new Map<string, ReportFile>();
  const isLiteral = statOf(location) !== undefined;
  for (const path of isLiteral ? [location] : await expand(location)) {
    const stat = statOf(path);
    if (stat?.isDirectory()) await walk(path, found);
    else if (!isLiteral && isAllureResult(basename(path), () => headOf(path))) {
      if (!found.has(dirname(path))) addAllure(dirname(path), readdirSync(dirname(path)), found);
    } else if (stat?.isFile() && (isLiteral || worthReading(path, candidacy(basename(path)) ?? 'maybe')))
      add(path, found);
  }
  return inNaturalOrder([...found.values()], ({ path }) => path);
}

async function expand(pattern: string): Promise<string[]> {
  if (!/[*?[{]/.test(pattern)) return [];
  const { glob } = await import('tinyglobby');
  // Matching starts at the last plain folder that exists, whose own name may hold brackets.
  let base = dirname(pattern);
  while (!statOf(base) && base !== dirname(base)) base = dirname(base);
  const matches = await glob(pattern.slice(base.length).replaceAll('\\', '/').replace(/^\//, ''), {
    cwd: base,
    dot: true,
    onlyFiles: false,
    expandDirectories: false,
    followSymbolicLinks: false,
    ignore: [...SKIPPED_FOLDERS].map((name) => `**/${name}/**`),
  });
  return matches.map((match) => join(base, match.replace(/\/$/, '')));
}

/** Links are not followed: they lead out of the folder, or to a report that is found anyway. */
async function walk(folder: string, found: Map<string, ReportFile>): Promise<void> {
  const entries = unlessGone(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  const names = entries.filter((entry) => entry.isFile()).map(({ name }) => name);
  const isAllure = names.some((name) => isAllureResult(name, () => headOf(join(folder, name))));
  if (isAllure) addAllure(folder, names, found);
  const start = join(folder, sep);
  for (const entry of entries) {
    if (needsBreath()) await breathe();
    const { name } = entry;
    const path = start + name;
    if (entry.isDirectory() && !isSkippedFolder(name)) await walk(path, found);
    else if (entry.isFile() && !(isAllure && ALLURE_PART.test(name)) && worthReading(path, candidacy(name)))
      add(path, found);
  }
}

function worthReading(path: string, kind: ReturnType<typeof candidacy>): boolean {
  return kind === 'sure' || (kind === 'maybe' && startsLikeReport(headOf(path)));
}

function headOf(path: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    const head = Buffer.allocUnsafe(SNIFFED_BYTES);
    return decodeText(head.subarray(0, readSync(descriptor, head))).trimStart();
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The regular file at a path, or nothing. */
export function fileAt(path: string): ReportFile[] {
  const stat = statOf(path);
  return stat?.isFile() ? [{ path, size: stat.size, modifiedAt: stat.mtimeMs, changedAt: stat.ctimeMs }] : [];
}

function add(path: string, found: Map<string, ReportFile>): void {
  for (const file of fileAt(path)) found.set(path, file);
}

function addAllure(path: string, names: readonly string[], found: Map<string, ReportFile>): void {
  const stats = names.filter((name) => ALLURE_PART.test(name)).flatMap((name) => statOf(join(path, name)) ?? []);
  const size = stats.reduce((sum, stat) => sum + stat.size, 0);
  const latest = (time: 'mtimeMs' | 'ctimeMs'): number => stats.reduce((most, stat) => Math.max(most, stat[time]), 0);
  found.set(path, { path, size, modifiedAt: latest('mtimeMs'), changedAt: latest('ctimeMs') });
}

function statOf(path: string): Stats | undefined {
  return unlessGone(() => statSync(path, { throwIfNoEntry: false }));
}

/** A build may clean its folders while they are listed. A folder that is there but closed might hide a failure. */
function unlessGone<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ELOOP'].includes(codeOf(error) ?? '')) return undefined;
    throw new WhyredError(
      'input',
      `Cannot look for reports: ${messageOf(error)}`,
      'Make it readable, or name a narrower folder.',
    );
  }
}
