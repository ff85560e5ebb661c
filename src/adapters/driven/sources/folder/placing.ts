import { belongTogether, identityOf, metadataOf } from '../../../../domain/intake/grouping.js';
import { buildKey, keyOf, trouble, type Piece } from '../../../../domain/intake/join-run.js';
import { rankOf } from '../../../../domain/intake/order.js';
import { labelOf, momentOf, patternOf, sharedNumber } from '../../../../domain/intake/path-facts.js';
import type { RunMetadata } from '../../../../domain/report.js';
import type { Delivery } from '../../../../ports/report-source.js';
import type { Arrival, Known } from './arrivals.js';
import type { CurrentCode } from './current-code.js';
import { bytesDigest, isUnchanged, stampOf, type FileMark, type Ledger } from './ledger.js';
import type { Listed } from './listing.js';
import type { Read } from './reading.js';
import type { Timeline } from './timeline.js';

export interface Placing {
  readonly known: Known;
  readonly ledger: Ledger;
  readonly timeline: Timeline;
  readonly currentCode: CurrentCode;
  /** What outranks the reports' own properties. */
  readonly given: RunMetadata;
  readonly defaultSuite: string;
  /** The config says which files make a run, so that overlap does not part them. */
  readonly isFixed: boolean;
  reading(): (listed: Listed) => Promise<Read>;
}

/** Files that make a run, or join one. */
export interface Found {
  readonly files: readonly Arrival[];
  /** The build that their paths name. */
  readonly label: string;
  /** No other run has arrived with theirs. */
  readonly alone: boolean;
  /** The names of older reports beside them, which their build did not write again. */
  readonly leftBehind?: readonly string[];
}

export type Placer = (found: Found) => Promise<Delivery>;

/** Decides whether files join a stored run or start one. Keys depend on files and marks alone, so processes agree. */
export function createPlacer(placing: Placing): Placer {
  const { known, ledger, timeline, given } = placing;
  const stored = [...known.marks].filter(([, { run, by }]) => run && !by);
  const members = Map.groupBy(stored, ([, { run }]) => run!);
  const lineages = Map.groupBy(stored, ([, mark]) => lastFullRun(mark)!);
  const latest = new Map<string, FileMark>();
  for (const [, mark] of stored) {
    for (const kin of mark.kin!) if (mark.at! >= (latest.get(kin)?.at ?? 0)) latest.set(kin, mark);
  }
  const started = new Set(latest.keys());

  /** The stored run that the files are late for, with the marks of the files in it. */
  async function home(files: readonly Arrival[], kin: string): Promise<[string, FileMark][] | undefined> {
    const key = files.find(({ formerRun }) => formerRun)?.formerRun ?? latest.get(kin)?.run;
    const held = members.get(key ?? '')?.filter(([name]) => known.marks.get(name)?.run === key);
    if (!held?.length || files.some(({ overwrote }) => overwrote?.run === key)) return undefined;
    const isNamed =
      placing.isFixed || files.some(({ named, metadata }) => (named.build ?? metadata.build) !== undefined);
    const onDisk: Read[] = [];
    const readAgain = placing.reading();
    for (const [name, mark] of held) {
      const listed = known.present.get(name);
      const read = listed && (await readAgain(listed));
      // A cleaned folder means a new build, unless the files name theirs.
      if (read ? read.digest !== mark.digest : !isNamed) return undefined;
      if (read) onDisk.push(read);
    }
    if (!isNamed && files.every(({ tests }) => tests === 0) && runsNamedLike(files[0]!) > 1) return undefined;
    return placing.isFixed || onDisk.length === 0 || belongTogether(onDisk, files) ? held : undefined;
  }

  function runsNamedLike({ name }: Arrival): number {
    const pattern = patternOf(name);
    return new Set(stored.filter(([other]) => patternOf(other) === pattern).map(([, { run }]) => run)).size;
  }

  /** The files of the replaced run that still lie there as they were. */
  function leftovers(replaces: string | undefined, key: string): string[] {
    return (lineages.get(replaces ?? '') ?? []).flatMap(([name, mark]) => {
      const listed = known.present.get(name);
      return mark.run !== key && listed && isUnchanged(listed.file, mark) ? name : [];
    });
  }

  return async ({ files, label, alone, leftBehind = [] }) => {
    const first = files[0]!;
    const own = metadataOf(files);
    const suite = given.suite ?? own.suite ?? placing.defaultSuite;
    const said = {
      suite,
      build: own.build ?? first.named.build,
      commit: given.commit ?? own.commit ?? first.named.commit,
      branch: given.branch ?? own.branch ?? first.named.branch,
      environment: given.environment ?? own.environment,
      url: own.url,
    };
    const place = `${given.suite ?? ''}/${label}`;
    const kin = [place, `${place}/${identityOf(files)}`] as const;
    const held = await home(files, identityOf(files) ? kin[1] : kin[0]);
    const overwrote = files.find((file) => file.overwrote)?.overwrote;
    const isFirstOfBuild = said.build !== undefined && !overwrote && !started.has(kin[1]);
    started.add(kin[1]);
    const key =
      held?.[0]![1].run ??
      (isFirstOfBuild
        ? buildKey({ ...said, commit: said.commit ?? label })
        : keyOf('files', suite, first.name, first.digest, overwrote?.run ?? overwrote?.bytes));

    const replaces = held?.[0]![1].replaces ?? lastFullRun(overwrote);
    const stale = [...leftovers(replaces, key), ...leftBehind];
    const partial = stale.length > files.length + (held?.length ?? 0);
    const rank = held?.[0]![1].rank ?? rankOf(first.path, own.build);
    const at = timeline.date(files, rank, own.startedAt, held?.[0]![1].at);
    const mayBeCurrent = !held && !said.commit && (own.startedAt !== undefined || alone);
    const code = mayBeCurrent ? await placing.currentCode(files) : undefined;
    // A report that names its build was made by that build, which need not be this checkout's.
    const current = said.build === undefined || said.build === code?.build ? code : undefined;
    // On its own, the number in junit-1.xml is as likely a shard's as a build's.
    const isOfSeries = !held && !overwrote && (!alone || runsNamedLike(first) > 0);
    const moment = first.named.date === undefined ? undefined : momentOf(first.named.date);
    const number = isOfSeries ? (sharedNumber(files.map(({ path }) => path)) ?? moment) : undefined;

    const run = { run: key, at, rank, kin: held?.[0]![1].kin ?? kin, replaces, partial: partial || undefined };
    const marks = (held ?? []).map(([name, mark]): [string, FileMark] => [name, { ...mark, ...run }]);
    const pieces: Piece[] = [];
    for (const { file, name, path, digest, mayGrow, overwrote, take } of files) {
      const growing = mayGrow && {
        bytes: await bytesDigest(file.path, file.size),
        before: overwrote && { ...overwrote, before: undefined },
      };
      marks.push([name, { ...stampOf(file), digest, label: labelOf({ path }) || undefined, ...run, ...growing }]);
      pieces.push(await take());
    }
    return {
      facts: {
        ...said,
        build: said.build ?? current?.build ?? number,
        commit: said.commit ?? current?.commit,
        branch: said.branch ?? current?.branch,
        dirty: current?.dirty,
        url: said.url ?? current?.url,
        ...{ key, startedAt: at, source: 'folder', scope: partial ? 'filtered' : 'full' },
      },
      pieces: [...pieces.sort((a, b) => (a.attempt ?? 1) - (b.attempt ?? 1)), ...(partial ? [] : stale.map(missing))],
      marks: ledger.encode(marks),
    };
  };
}

function lastFullRun(mark: FileMark | undefined): string | undefined {
  return mark?.partial ? mark.replaces : mark?.run;
}

/** Stands in for a file until the build rewrites it too. */
function missing(file: string): Piece {
  const message = `${file} is left from the run before and is not counted: its tests have not run, or no longer exist.`;
  return trouble(file, 'left over', { kind: 'damaged', message, file });
}
