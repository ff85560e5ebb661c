import { groupIntoRuns, metadataOf } from '../../../../domain/intake/grouping.js';
import { buildKey, keyOf, namesBuild, trouble, type Piece } from '../../../../domain/intake/join-run.js';
import { labelOf } from '../../../../domain/intake/path-facts.js';
import type { RunMetadata } from '../../../../domain/report.js';
import { someOf } from '../../../../domain/text.js';
import { hasGrown } from './arrivals.js';
import { bytesDigest, isUnchanged, stampOf, type FileMark } from './ledger.js';
import type { Listed, Listing } from './listing.js';
import { createReading, type Read } from './reading.js';
import type { Pass } from './scan.js';
import { WIDEST_ZONE_MS } from './timeline.js';

/**
 * Delivers the files that are the given build's, or this CI job's, as parts of one run. Returns them; the others are
 * left to the scan. `named` says that the user chose the locations, rather than leaving them to the config.
 */
export async function importBuild(listing: Listing, given: RunMetadata, named: boolean, pass: Pass): Promise<Listed[]> {
  const { job, ledger, receiver, work } = pass;
  const takesAll = named && (given.build !== undefined || new Set(listing.files.map(labelOf)).size === 1);
  const candidates = listing.files.filter((listed) => {
    const mark = ledger.marks.get(listed.name);
    if (mark?.by === 'runner' && isUnchanged(listed.file, mark) && given.build === undefined) return false;
    return takesAll || ['', given.build ?? job?.build].includes(labelOf(listed));
  });
  const read = createReading(pass.reader, work.signal);
  const all: Read[] = [];
  for (const listed of candidates) {
    work.progress({ message: 'Reading reports', done: all.length, total: candidates.length });
    all.push(await read(listed));
  }
  const reports = all.filter(({ foreign, file }) => !foreign || listing.place.locations.includes(file.path));
  const found = reports.length > 0 || !named ? reports : all;
  if (found.length === 0) return [];
  if (given.build === undefined && groupIntoRuns(found).length > 1 && !(await areAllThisJobs(found, pass))) return [];

  const own = metadataOf(found);
  const { named: path } = found[0]!;
  const ownBuild = own.build ?? path.build;
  const isJobs = given.build !== undefined || ownBuild === undefined || ownBuild === job?.build;
  const ci = isJobs ? job : undefined;
  const stated = given.commit ?? own.commit ?? path.commit ?? ci?.commit;
  const code = stated || !isJobs ? undefined : await pass.currentCode(found);
  const said = {
    suite: given.suite ?? listing.place.suite ?? own.suite ?? pass.defaultSuite,
    build: given.build ?? ownBuild ?? ci?.build,
    commit: stated ?? code?.commit,
    branch: given.branch ?? own.branch ?? path.branch ?? ci?.branch ?? code?.branch,
    environment: given.environment ?? own.environment,
  };
  const shard = given.shard ?? ci?.shard;
  // Shards that name no build can only be matched by their commit.
  const key =
    said.build !== undefined || shard
      ? buildKey({ ...said, commit: stated })
      : keyOf('import', buildKey({ ...said, commit: stated }), ...found.map(({ digest }) => digest));

  // A workspace that is kept or cached still holds reports when this build's tests have not run.
  const isStale = (file: Read): boolean => given.build === undefined && ci !== undefined && isOlder(file, key, pass);
  const [files, stale] = [found.filter((file) => !isStale(file)), found.filter(isStale)];
  const staleness = `${someOf(
    stale.map(({ name }) => name),
    3,
  )} came from an earlier build and ${stale.length === 1 ? 'is' : 'are'} not counted.`;
  if (stale.length > 0) work.note(`${staleness} To count such reports, name their build with --build.`);
  const at = metadataOf(files).startedAt ?? path.date ?? Date.now();

  // The scan may have got there first, knowing less, and an import may have met a report that was still being written.
  const maker = [ci?.name, shard && `shard ${shard.index} of ${shard.total}`].filter(Boolean).join(' ');
  const partName = (name: string): string => (maker ? `${maker}/${name}` : name);
  const scanned = [];
  for (const file of files) {
    const { name, digest } = file;
    const mark = ledger.marks.get(name);
    if (mark?.run && !mark.by && mark.digest === digest) scanned.push({ name, digest, run: mark.run });
    else if (mark?.run && mark.size > 0 && (await hasGrown(file, mark)))
      scanned.push({ name: mark.by ? partName(name) : name, digest: mark.digest!, run: mark.run });
  }
  for (const [run, parts] of Map.groupBy(scanned, ({ run }) => run)) await receiver.withdraw(run, parts);
  const batch = keyOf('', maker, ...files.map(({ digest }) => digest)).slice(-12);
  const pieces: Piece[] =
    files.length > 0
      ? []
      : [{ ...trouble(partName('reports'), 'stale', { kind: 'damaged', message: staleness }), attempt: ci?.attempt }];
  for (const { take } of files) {
    const piece = await take();
    pieces.push({
      ...piece,
      batch,
      shard: shard ?? piece.shard,
      attempt: ci?.attempt ?? piece.attempt,
      report: { ...piece.report, file: partName(piece.report.file) },
    });
  }
  const marks: [string, FileMark][] = [];
  for (const { name, path, file, digest, mayGrow } of files) {
    const bytes = mayGrow ? await bytesDigest(file.path, file.size) : undefined;
    marks.push([
      name,
      { ...stampOf(file), digest, bytes, label: labelOf({ path }) || undefined, by: 'import', run: key, at },
    ]);
  }
  await receiver.deliver({
    facts: {
      ...said,
      key,
      dirty: code?.dirty,
      url: own.url ?? ci?.url,
      startedAt: at,
      source: 'import',
      scope: 'full',
    },
    pieces,
    marks: ledger.encode(marks),
  });
  return found;
}

/** Reports that repeat tests, but that all ran in this pipeline, are its matrix rather than a series of builds. */
async function areAllThisJobs(files: readonly Read[], { job, currentCode }: Pass): Promise<boolean> {
  if (!job || files.some(({ metadata }) => metadata.startedAt === undefined || metadata.build !== undefined))
    return false;
  return (await currentCode(files)) !== undefined;
}

/** Whether a report was made before the build with this key. */
function isOlder({ name, file, metadata }: Read, key: string, { ledger, job }: Pass): boolean {
  const mark = ledger.marks.get(name);
  if (mark?.by === 'import' && namesBuild(mark.run!) && mark.run !== key && isUnchanged(file, mark)) return true;
  return (metadata.startedAt ?? Infinity) + WIDEST_ZONE_MS < (job?.since ?? 0);
}
