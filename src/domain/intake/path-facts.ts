import type { Shard } from '../report.js';

/** What a report's path says about its run. */
export interface PathFacts {
  /** A name that only a build would have: "build-12", "1041/", "2026-01-31". Files that share it belong together. */
  readonly build?: string;
  /** The build is a mere day, on which there may have been several. */
  readonly day?: boolean;
  /** The number or hash may as well be that of a job within a build. */
  readonly mayBeJob?: boolean;
  readonly commit?: string;
  readonly branch?: string;
  /** Epoch milliseconds, taken as UTC. */
  readonly date?: number;
  readonly shard?: Shard;
  /** From "attempt-2", "retry" or "rerun": the file repeats the one that is named like it without that word. */
  readonly retry?: { readonly of: string; readonly attempt: number };
}

const DATE =
  /(?<!\d)(20\d\d-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01]))(?:[T_ -]{0,2}([01]\d|2[0-3])[-_.:h]?([0-5]\d)(?:[-_.:m]?([0-5]\d))?)?(?!\d)/i;
const BUILD =
  /(?<![a-z\d])(?:builds?|(runs?)|pipelines?|nightly|nights?)(?:[-_ ]?(?:id|no|number))?[-_ #./]{0,2}(\d+)(?![a-z\d])/i;
/** But for a year. */
const NUMBERED_FOLDER = /(?:^|\/)#?(?!20[12]\d\/)(\d{3,})(?=\/)/;
const COMMIT = /(?:^|[/_-])((?=[a-f]*\d)(?=\d*[a-f])(?:[\da-f]{40}(?![\da-z])|[\da-f]{7,12}(?=\/)))/;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
const HASH = /(?<![a-z\d])(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,}(?![a-z\d])/gi;
/** What a class is called says nothing of the build. */
const CLASS_NAME = /(?<=(?:^|\/)TEST-)[a-z]\w*(?:\.[a-zA-Z][\w$]*)+(?=\.xml$)/;
export const SHARD = /(?<!\d)(\d{1,3})[-_ ]?of[-_ ]?(\d{1,3})(?!\d)/i;
export const SHARD_NUMBER = /(?<![a-z])(?:shard|part|partition|chunk|split|slice|worker)[-_ ]?(\d{1,3})(?!\d)/i;
const PLATFORMS =
  'ubuntu|linux|debian|alpine|windows|win|macos|mac|osx|darwin|android|ios|chrome|chromium|firefox|webkit|safari|edge|node|nodejs|python|py|java|jdk|ruby|php|dotnet|net|postgres|mysql|sqlite|arm|amd|x64|x86';
export const PLATFORM = new RegExp(`^(?:${PLATFORMS})[\\d.]*$`, 'i');
const NOT_A_BUILD = new RegExp(`${SHARD_NUMBER.source}|(?<![a-z])(?:${PLATFORMS})[-_ ]?[1-9]\\d(?!\\d)`, 'gi');
const BRANCH =
  /(?:^|\/)(main|master|develop|trunk|(?:PR|MR)-\d+|(?:feature|bugfix|hotfix)[-_/](?!build)[^/]+)(?=\/)|(?:^|\/)branches\/([^/]+)(?=\/)/;
const RETRY = /[-_. /](?:(attempt)[-_ ]?(\d{1,2})|(?:retry|rerun)(?:[-_ ]?(\d{1,2}))?)(?=\/|\.[a-z]+$)/i;

/** `path` is relative to the report location, with forward slashes, and has been through `dateReading`. */
export function pathFacts(path: string): PathFacts {
  const plain = path.replace(UUID, '').replace(CLASS_NAME, '');
  const [dated, day, hours, minutes, seconds = '00'] = DATE.exec(plain) ?? [];
  const date = dated && Date.parse(`${day}T${hours ? `${hours}:${minutes}:${seconds}` : '00:00:00'}Z`);
  const rest = dated ? plain.replace(dated, '~') : plain;
  const [, run, worded] = BUILD.exec(rest) ?? [];
  const numbered = worded ?? NUMBERED_FOLDER.exec(rest)?.[1];
  // Runners stamp each class's file with the time, so a time of day names a build only on a folder.
  const datedBuild = date && hours ? (rest.includes('/', rest.indexOf('~')) ? momentOf(date) : undefined) : day;
  const build = numbered ?? datedBuild;
  const commit = COMMIT.exec(rest)?.[1];
  const branch = (build ?? commit) === undefined ? undefined : BRANCH.exec(rest);
  const [, index, total] = SHARD.exec(rest) ?? [];
  const retry = RETRY.exec(path);
  return {
    build,
    day: numbered === undefined && dated !== undefined && !hours,
    mayBeJob: numbered ? run !== undefined || !worded : !datedBuild && commit !== undefined,
    commit,
    branch: branch?.[1] ?? branch?.[2],
    date: date || undefined,
    shard: total && Number(index) <= Number(total) ? { index: Number(index), total: Number(total) } : undefined,
    retry: retry ? { of: retry[0], attempt: retry[1] ? Number(retry[2]) : Number(retry[3] ?? 1) + 1 } : undefined,
  };
}

/** "2026-01-31T02:00:00" */
export function momentOf(date: number): string {
  return new Date(date).toISOString().slice(0, 19);
}

/** Tells the build that a path names from every other; empty when it names none. */
export function labelOf({ path }: { readonly path: string }): string {
  const { build, commit, branch, day, date } = pathFacts(path);
  if ((build ?? commit) === undefined) return '';
  // Numbers may start again each day or on each branch.
  const dayOfFolder = date !== undefined && !day && /\d{4}[^/]*\//.test(path) && momentOf(date).slice(0, 10);
  return [dayOfFolder, branch, build, commit].filter(Boolean).join(' ');
}

/** Whether a report is one of those that Surefire, Gradle and Ant write for each class. */
export function isClassFile(path: string): boolean {
  return /(?:^|\/)TEST-[^/]*$/.test(path);
}

/** The path in lower case with its numbers blanked: the same for the files of a numbered series. */
export function patternOf(path: string): string {
  return path.toLowerCase().replace(/\d+/g, '#');
}

/** The path with its hashes blanked, as they differ between files without saying how. */
export function withoutHashes(path: string): string {
  return path.replace(UUID, '*').replace(HASH, '*');
}

/** The path without the digits that count no builds: dates, hashes, shards, classes and the versions of platforms. */
export function countingPart(path: string): string {
  return withoutHashes(path).replace(CLASS_NAME, '').replace(DATE, '').replace(SHARD, '').replace(NOT_A_BUILD, '');
}

/** The numbers that stand alone in a path and may count builds. */
export function numbersIn(path: string): string[] {
  return countingPart(path).match(/(?:(?<![a-z\d]|\d\.)|(?<=results?|reports?|build|run))\d+(?![a-z\d]|\.\d)/gi) ?? [];
}

/** The number that the paths of one run share, as in "results-12.xml" or "12/TEST-a.xml". */
export function sharedNumber(paths: readonly string[]): string | undefined {
  return numbersIn(paths[0]!).find((number, i) => paths.every((path) => numbersIn(path)[i] === number));
}
