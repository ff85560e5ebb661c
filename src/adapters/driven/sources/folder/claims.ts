import { codeOf } from '../../../../domain/errors.js';
import { labelOf } from '../../../../domain/intake/path-facts.js';
import type { ReportReader } from '../../../../ports/report-reader.js';
import type { Receiver } from '../../../../ports/report-source.js';
import { bytesDigest, stampOf, type FileMark, type Ledger } from './ledger.js';
import type { Listed, Place } from './listing.js';

/** File times come from a coarser clock than Date.now(). */
const CLOCK_SLACK_MS = 2_000;
/** How long after its start a run whose process died may still have written reports. */
const ORPHAN_MS = 6 * 3_600_000;

/** A suite that whyred is running. What it writes is stored by whoever runs it, perhaps as a filtered run. */
export interface Claim {
  readonly key: string;
  readonly locations: readonly string[];
  readonly since: number;
  readonly pid: number;
}

const prefixOf = (checkout: string): string => `claim:${checkout}:`;
const opened = new Set<string>();

export async function openClaims(receiver: Receiver, checkout: string): Promise<Claim[]> {
  const marks = await receiver.marks(prefixOf(checkout));
  return [...marks.values()].filter(Boolean).map((value) => JSON.parse(value) as Claim);
}

export async function stake(locations: readonly string[], receiver: Receiver, checkout: string): Promise<Claim> {
  const claim = {
    key: `${prefixOf(checkout)}${crypto.randomUUID()}`,
    locations,
    since: Date.now() - CLOCK_SLACK_MS,
    pid: process.pid,
  };
  opened.add(claim.key);
  await receiver.saveMarks(new Map([[claim.key, JSON.stringify(claim)]]));
  return claim;
}

export function isAbandoned({ key, pid }: Claim): boolean {
  if (pid === process.pid) return !opened.has(key);
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

export function hasLapsed(claim: Claim): boolean {
  return Date.now() > claim.since + ORPHAN_MS;
}

/**
 * The changed files that a claim covers. A runner also writes wherever the project's own reporters point, so that is
 * any file in the general report folders too, unless its path names a build.
 */
export async function covered(
  claim: Claim,
  changed: readonly { readonly listed: Listed; readonly place: Place }[],
  reader: ReportReader,
): Promise<Listed[]> {
  const until = isAbandoned(claim) ? claim.since + ORPHAN_MS : Infinity;
  const recent = changed.filter(
    ({ listed: { file } }) => (file.changedAt ?? file.modifiedAt) >= claim.since && file.modifiedAt <= until,
  );
  if (recent.length === 0) return [];
  const named = new Set<string>();
  for (const location of claim.locations) for (const { path } of await reader.find(location)) named.add(path);
  return recent
    .filter(({ listed, place }) => named.has(listed.file.path) || (!place.suite && !labelOf(listed)))
    .map(({ listed }) => listed);
}

/** Marks the files as a runner's and ends the claim, in one step. */
export async function settle(
  claim: Claim,
  files: readonly Listed[],
  ledger: Ledger,
  receiver: Receiver,
): Promise<void> {
  const marks: [string, FileMark][] = [];
  for (const { name, file } of files) {
    marks.push([name, { ...stampOf(file), by: 'runner', bytes: await bytesDigest(file.path, file.size) }]);
  }
  opened.delete(claim.key);
  await receiver.saveMarks(new Map([...ledger.encode(marks), [claim.key, '']]));
}
