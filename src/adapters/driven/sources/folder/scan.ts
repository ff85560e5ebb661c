import { groupBy, groupIntoRuns, identityOf } from '../../../../domain/intake/grouping.js';
import { labelOf, naturally } from '../../../../domain/intake/path-facts.js';
import type { RunMetadata } from '../../../../domain/report.js';
import { plural, someOf } from '../../../../domain/text.js';
import type { ReportReader } from '../../../../ports/report-reader.js';
import type { CiJob, Receiver } from '../../../../ports/report-source.js';
import type { Work } from '../../../../ports/work.js';
import { arrivalsOf, know, type Arrival } from './arrivals.js';
import type { CurrentCode } from './current-code.js';
import type { Ledger } from './ledger.js';
import type { Listed, Listing } from './listing.js';
import { createPlacer } from './placing.js';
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
    timeline: createTimeline(listing.files, ledger.marks),
    currentCode: pass.currentCode,
    isFixed: place.runPer !== undefined,
    read: (listed) => createReading(reader, work.signal)(listed),
  });

  async function deliver(run: readonly Arrival[], label: string, alone: boolean): Promise<void> {
    const delivery = await placer(run, label, alone);
    await receiver.deliver(delivery);
    if (delivery.facts.scope === 'filtered') work.note(partialRun(run));
  }

  // A run with nothing readable in it is dated by its neighbours, so it waits for them.
  const unreadable: [Arrival[], string][] = [];
  let done = 0;
  const builds = [...groupBy(changed, place.runPer ? FIXED_LABEL[place.runPer] : labelOf)].sort(
    ([a], [b]) => Number(!a) - Number(!b) || naturally(a, b),
  );
  for (const [label, files] of builds) {
    const read = createReading(reader, work.signal);
    const readAloud: typeof read = (listed) => {
      work.progress({ message: 'Reading reports', done: done++, total: changed.length });
      return read(listed);
    };
    const arrivals = await arrivalsOf(files, place, known, readAloud, receiver);
    const runs = arrivals.length === 0 ? [] : place.runPer ? [arrivals] : groupIntoRuns(arrivals);
    const assumed = label ? undefined : assumption(runs);
    if (assumed) work.note(assumed);
    for (const run of runs) {
      const alone = runs.length === 1 && builds.length === 1;
      if (alone || run.some(({ tests }) => tests > 0)) await deliver(run, label, alone);
      else unreadable.push([run, label]);
    }
  }
  for (const [run, label] of unreadable) await deliver(run, label, false);
  // These marks only spare a second reading, so a read-only copy of a workspace answers without them.
  if (known.noted.size > 0) await receiver.saveMarks(ledger.encode(known.noted)).catch(() => {});
}

/** What was guessed, where neither paths nor properties name the builds and the dates do not settle it. */
function assumption(runs: readonly (readonly Arrival[])[]): string | undefined {
  const unnamed = runs.filter((run) => !identityOf(run));
  const files = unnamed.flat();
  const names = someOf(
    files.map(({ name }) => name),
    3,
  );
  const remedy = 'To say otherwise, set "runPer" to "file" or "folder" in the config.';
  if (unnamed.length > 1 && files.some(({ metadata, named }) => (metadata.startedAt ?? named.date) === undefined)) {
    return `Assumed that ${names} are ${plural(unnamed.length, 'run')}, in the order of their numbers or file dates: they repeat tests, and name no build or time. ${remedy}`;
  }
  if (unnamed.length > 1 && startTogether(unnamed)) {
    return `Assumed that ${names} are ${plural(unnamed.length, 'run')}, because they repeat tests, though they started together. ${remedy}`;
  }
  const isClassOrShard = ({ name, named, metadata }: Arrival): boolean =>
    /TEST-|testng|shard/i.test(name) || (named.shard ?? metadata.shard) !== undefined;
  if (unnamed.length === 1 && files.length > 1 && !files.some(isClassOrShard)) {
    return `Assumed that ${names} are parts of one run. ${remedy}`;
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
