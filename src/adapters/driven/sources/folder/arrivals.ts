import { patternOf } from '../../../../domain/intake/path-facts.js';
import type { Receiver } from '../../../../ports/report-source.js';
import { createCopies, isAlias, type Copies } from './copies.js';
import { bytesDigest, stampOf, type FileMark } from './ledger.js';
import { isFolder, type Listed, type Place } from './listing.js';
import type { Read } from './reading.js';

/** An Allure folder that gains results this soon is still being written; later, it is the next build's. */
const STILL_WRITING_MS = 10 * 60_000;

/** A file with a run to find. */
export interface Arrival extends Read {
  /** The mark of the report that it overwrote. */
  readonly overwrote?: FileMark;
  /** The run that held its unfinished beginning. */
  readonly formerRun?: string;
}

/** What a pass knows of the files. Marks that change without a run to go with are collected in `noted`. */
export interface Known {
  readonly marks: Map<string, FileMark>;
  readonly present: ReadonlyMap<string, Listed>;
  readonly copies: Copies;
  readonly noted: Map<string, FileMark>;
}

export function know(marks: ReadonlyMap<string, FileMark>, files: readonly Listed[]): Known {
  const present = new Map(files.map((file) => [file.name, file]));
  return { marks: new Map(marks), present, copies: createCopies(marks, present), noted: new Map() };
}

/** Reads files whose size or dates changed, and keeps those that hold something new. */
export async function arrivalsOf(
  files: readonly Listed[],
  place: Place,
  known: Known,
  read: (listed: Listed) => Promise<Read>,
  receiver: Receiver,
): Promise<Arrival[]> {
  const arrivals: Arrival[] = [];
  const touched: Arrival[] = [];
  const foreign: Arrival[] = [];
  for (const listed of [...files.filter((each) => !isAlias(each)), ...files.filter(isAlias)]) {
    const { file, name } = listed;
    let mark = known.marks.get(name);
    if (mark?.by === 'runner' && mark.size === file.size && mark.bytes === (await bytesDigest(file.path, file.size))) {
      known.noted.set(name, { ...mark, ...stampOf(file) });
      continue;
    }
    const report = await read(listed);
    if (mark?.digest === report.digest) {
      known.noted.set(name, { ...mark, ...stampOf(file) });
      touched.push({ ...report, overwrote: mark });
      continue;
    }
    let formerRun: string | undefined;
    if (mark?.run && !mark.by && (await hasGrown(report, mark))) {
      formerRun = mark.run;
      await receiver.withdraw(mark.run, [{ name, digest: mark.digest! }]);
      mark = mark.before;
      if (mark) known.marks.set(name, mark);
      else known.marks.delete(name);
    }
    const arrival = { ...report, formerRun, overwrote: mark?.run || mark?.by ? mark : undefined };
    if (report.foreign) foreign.push(arrival);
    else if (known.copies.recognise(arrival)) known.noted.set(name, { ...stampOf(file), digest: report.digest });
    else arrivals.push(arrival);
  }

  // A build may rewrite one of its files with the very same bytes.
  const rebuilt = new Set(arrivals.flatMap(({ overwrote }) => overwrote?.run ?? []));
  const rewritten = touched.filter(({ overwrote }) => overwrote?.run && rebuilt.has(overwrote.run));
  for (const { name } of rewritten) known.noted.delete(name);
  return [...arrivals, ...rewritten, ...impostors(foreign, arrivals, place, known)];
}

/** Whether the file is the one that the mark saw unfinished. */
export async function hasGrown({ file }: Read, mark: FileMark): Promise<boolean> {
  if (file.size <= mark.size) return false;
  if (mark.bytes !== undefined) return mark.bytes === (await bytesDigest(file.path, mark.size));
  return isFolder(file.path) && file.modifiedAt - mark.modifiedAt < STILL_WRITING_MS;
}

/** Files of another kind are passed over, unless they lie where a report belongs, as a saved error page would. */
function impostors(foreign: readonly Arrival[], arrivals: readonly Arrival[], place: Place, known: Known): Arrival[] {
  if (foreign.length === 0) return [];
  const reports = [...known.marks].filter(([, { run }]) => run).map(([name]) => name);
  const patterns = new Set([...reports, ...arrivals.map(({ name }) => name)].map(patternOf));
  return foreign.filter(({ name, file, digest }) => {
    if (patterns.has(patternOf(name)) || place.locations.includes(file.path)) return true;
    known.noted.set(name, { ...stampOf(file), digest });
    return false;
  });
}
