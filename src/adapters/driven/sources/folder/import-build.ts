import { groupBy, groupIntoRuns, metadataOf } from '../../../../domain/intake/grouping.js';
import { buildKey, keyOf, type Piece } from '../../../../domain/intake/join-run.js';
import { labelOf } from '../../../../domain/intake/path-facts.js';
import type { RunMetadata } from '../../../../domain/report.js';
import { isUnchanged, stampOf, type FileMark } from './ledger.js';
import type { Listed, Listing } from './listing.js';
import { createReading, type Read } from './reading.js';
import type { Pass } from './scan.js';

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
  const files = reports.length > 0 || !named ? reports : all;
  if (files.length === 0) return [];
  if (given.build === undefined && groupIntoRuns(files).length > 1) return [];

  const own = metadataOf(files);
  const { named: path } = files[0]!;
  const ownBuild = own.build ?? path.build;
  const isJobs = given.build !== undefined || ownBuild === undefined || ownBuild === job?.build;
  const ci = isJobs ? job : undefined;
  const stated = given.commit ?? own.commit ?? path.commit ?? ci?.commit;
  const code = stated || !isJobs ? undefined : await pass.currentCode(files);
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
      : keyOf('import', buildKey({ ...said, commit: stated }), ...files.map(({ digest }) => digest));
  const at = own.startedAt ?? path.date ?? Date.now();

  // The scan may have got there first, knowing less.
  const scanned = files.flatMap(({ name, digest }) => {
    const mark = ledger.marks.get(name);
    return mark?.run && !mark.by && mark.digest === digest ? { name, digest, run: mark.run } : [];
  });
  for (const [run, parts] of groupBy(scanned, ({ run }) => run)) await receiver.withdraw(run, parts);
  const maker = [ci?.name, shard && `shard ${shard.index} of ${shard.total}`].filter(Boolean).join(' ');
  const pieces: Piece[] = [];
  for (const { take } of files) {
    const piece = await take();
    const file = maker ? `${maker}/${piece.report.file}` : piece.report.file;
    pieces.push({
      ...piece,
      shard: shard ?? piece.shard,
      attempt: ci?.attempt ?? piece.attempt,
      report: { ...piece.report, file },
    });
  }
  const marks = files.map(({ name, file, digest }): [string, FileMark] => [
    name,
    { ...stampOf(file), digest, by: 'import', run: key, at },
  ]);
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
  return files;
}
