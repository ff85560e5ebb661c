import {
  areJobsOfOneBuild,
  folderOf,
  groupIntoRuns,
  identityOf,
  metadataOf,
  repeatedBy,
} from '../../../../domain/intake/grouping.js';
import { rankOf, sortNaturally } from '../../../../domain/intake/order.js';
import { isClassFile, labelOf, SHARD_NUMBER } from '../../../../domain/intake/path-facts.js';
import type { RunMetadata } from '../../../../domain/report.js';
import { plural, someOf } from '../../../../domain/text.js';
import type { ReportReader } from '../../../../ports/report-reader.js';
import type { CiJob, Receiver } from '../../../../ports/report-source.js';
import type { Work } from '../../../../ports/work.js';
import { arrivalsOf, know, type Arrival } from './arrivals.js';
import type { CurrentCode } from './current-code.js';
import type { Ledger } from './ledger.js';
import type { Listed, Listing } from './listing.js';
import { createPlacer, type Found } from './placing.js';
import { createReading } from './reading.js';
import { createTimeline } from './timeline.js';

export interface Pass {
  readonly reader: ReportReader;
  readonly currentCode: CurrentCode;
  readonly job?: CiJob;
  readonly defaultSuite: string;
  readonly ledger: Ledger;
  readonly receiver: Receiver;
  readonly work: Work;
}

const REMEDY = 'To say otherwise, set "runPer" to "file" or "folder" in the config.';

const FIXED_LABEL = {
  file: ({ name }: Listed) => name,
  folder: ({ path }: Listed) => /^[^/]+\//.exec(path)?.[0] ?? '.',
};

/** Delivers the runs in the changed files of one place. Builds that paths name are read and let go one at a time. */
export async function scan(
  listing: Listing,
  changed: readonly Listed[],
  given: RunMetadata,
  pass: Pass,
): Promise<void> {
  const { reader, ledger, receiver, work } = pass;
  const { place } = listing;
  const known = know(ledger.marks, listing.files);
  const placer = createPlacer({
    ...{ known, ledger, defaultSuite: pass.defaultSuite },
    given: { ...given, suite: given.suite ?? place.suite },
    timeline: createTimeline(listing.files.flatMap(({ name }) => ledger.marks.get(name) ?? [])),
    currentCode: pass.currentCode,
    isFixed: place.runPer !== undefined,
    reading: () => createReading(reader, work.signal),
  });

  async function deliver(found: Found): Promise<void> {
    const delivery = await placer(found);
    await receiver.deliver(delivery);
    if (delivery.facts.scope === 'filtered') work.note(partialRun(found.files));
  }

  const { guessed } = listing.dates();
  if (guessed)
    work.note(
      `Read ${guessed.text} in report names as ${guessed.day}. To say otherwise, set "dateOrder" in the config.`,
    );
  const builds = sortNaturally(
    [...Map.groupBy(changed, place.runPer ? FIXED_LABEL[place.runPer] : labelOf)],
    ([label, [file]]) => (label ? ['', rankOf(file!.path)?.[1] ?? '', label] : ['last']),
  );
  // A run with nothing readable in it is dated by its neighbours, so it waits for them.
  const unreadable: Found[] = [];
  // What may be one job of a build waits to see whether the next folder is another.
  let waiting: Found | undefined;
  let done = 0;
  const coming = builds.flatMap(([, files]) => files.map(({ file }) => file));
  await reader.readAhead(coming, async (read) => {
    for (const [label, files] of builds) await takeBuild(label, files, createReading({ ...reader, read }, work.signal));
  });

  async function takeBuild(
    label: string,
    files: readonly Listed[],
    read: ReturnType<typeof createReading>,
  ): Promise<void> {
    const readAloud: typeof read = (listed) => {
      work.progress({ message: 'Reading reports', done: done++, total: changed.length });
      return read(listed);
    };
    const arrivals = await arrivalsOf(files, place, known, readAloud, receiver);
    const runs = arrivals.length === 0 ? [] : place.runPer ? [arrivals] : groupIntoRuns(arrivals);
    const assumed = label ? undefined : assumption(runs);
    if (assumed) work.note(assumed);
    const stale = label ? undefined : leftBehind(runs);
    for (const run of runs) {
      if (waiting && areJobsOfOneBuild(waiting.files, run)) {
        waiting = { ...waiting, files: [...waiting.files, ...run] };
        work.note(
          `Assumed that numbered reports which ran different tests at the same time are jobs of one build. ${REMEDY}`,
        );
        continue;
      }
      if (waiting) await deliver(waiting);
      waiting = undefined;
      const found = { files: run, label, alone: runs.length === 1 && builds.length === 1, leftBehind: stale?.get(run) };
      if (!found.alone && run.every(({ tests }) => tests === 0)) unreadable.push(found);
      else if (run[0]!.named.mayBeJob && !place.runPer) waiting = found;
      else await deliver(found);
    }
  }
  if (waiting) await deliver(waiting);
  for (const found of unreadable) await deliver(found);
  // These marks only spare a second reading, so a read-only copy of a workspace answers without them.
  if (known.noted.size > 0) await receiver.saveMarks(ledger.encode(known.noted)).catch(() => {});
}

function isClassOrShard({ name, named, metadata }: Arrival): boolean {
  return (
    isClassFile(name) ||
    /testng/i.test(name) ||
    SHARD_NUMBER.test(name) ||
    (named.shard ?? metadata.shard) !== undefined
  );
}

/** In a folder of classes or shards that is not cleaned, the files that a later build did not write again. */
function leftBehind(runs: readonly (readonly Arrival[])[]): Map<readonly Arrival[], string[]> {
  const startOf = (run: readonly Arrival[]): number => metadataOf(run).startedAt ?? run[0]!.modifiedAt;
  const stale = new Map<readonly Arrival[], string[]>();
  const candidates = runs.filter((run) => run.every(isClassOrShard) && run.some(({ tests }) => tests > 0));
  for (const neighbours of Map.groupBy(candidates, ([file]) => folderOf(file!)).values()) {
    neighbours.sort((a, b) => startOf(a) - startOf(b));
    neighbours.forEach((run, i) => {
      const before = neighbours[i - 1];
      if (!before || repeatedBy(before, run)) return;
      const older = stale.get(before) ?? [];
      stale.set(run, [...(older.length > before.length ? older : []), ...before.map(({ name }) => name)]);
    });
  }
  return stale;
}

/** What was guessed, where neither paths nor properties name the builds and the dates do not settle it. */
function assumption(runs: readonly (readonly Arrival[])[]): string | undefined {
  const unnamed = runs.filter((run) => !identityOf(run));
  const files = unnamed.flat();
  const names = someOf(
    files.map(({ name }) => name),
    3,
  );
  if (unnamed.length > 1 && files.some(({ metadata, named }) => (metadata.startedAt ?? named.date) === undefined)) {
    return `Assumed that ${names} are ${plural(unnamed.length, 'run')}, in the order of their numbers or file dates: they repeat tests, and name no build or time. ${REMEDY}`;
  }
  if (unnamed.length > 1 && startTogether(unnamed)) {
    return `Assumed that ${names} are ${plural(unnamed.length, 'run')}, because they repeat tests, though they started together. ${REMEDY}`;
  }
  if (unnamed.length === 1 && files.length > 1 && !files.some(isClassOrShard)) {
    return `Assumed that ${names} are parts of one run. ${REMEDY}`;
  }
  return undefined;
}

function startTogether(runs: readonly (readonly Arrival[])[]): boolean {
  const starts = runs.map(([file]) => file!.metadata.startedAt ?? file!.named.date!).sort((a, b) => a - b);
  return starts.at(-1)! - starts[0]! < 60_000;
}

function partialRun(files: readonly Arrival[]): string {
  const names = someOf(
    files.map(({ name }) => name),
    3,
  );
  return `Only ${names} changed, of the last run's many reports, so this counts as a filtered run. If that is a suite of its own, name it in "reports" in the config.`;
}
