import type { Shard } from '../report.js';

/** What a report's path says about its run. */
export interface PathFacts {
  /** A name that only a build would have: "build-12", "1041/", "2026-01-31". Files that share it belong together. */
  readonly build?: string;
  /** The build is a mere day, on which there may have been several. */
  readonly day?: boolean;
  readonly commit?: string;
  readonly branch?: string;
  /** Epoch milliseconds, taken as UTC. */
  readonly date?: number;
  readonly shard?: Shard;
  /** From "attempt-2", "retry" or "rerun": the file repeats the one that is named like it without that word. */
  readonly retry?: { readonly of: string; readonly attempt: number };
}

const DATE =
  /(?<![\da-z])(20\d\d)([-_./]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?:[T_ -]?([01]\d|2[0-3])[-_.:h]?([0-5]\d)(?:[-_.:m]?([0-5]\d))?)?(?!\d)/i;
const DAY_FIRST = /(?<![\da-z])(0[1-9]|[12]\d|3[01])\.(0[1-9]|1[0-2])\.(20\d\d)(?!\d)/i;
const BUILD =
  /(?<![a-z\d])(?:builds?|runs?|pipelines?|nightly|nights?)(?:[-_ ]?(?:id|no|number))?[-_ #./]?(\d+)(?![a-z\d])/i;
const NUMBERED_FOLDER = /(?:^|\/)#?(\d{3,})(?=\/)/;
const COMMIT = /(?:^|[/_-])((?=[a-f]*\d)(?=\d*[a-f])(?:[\da-f]{40}(?![\da-z])|[\da-f]{7,12}(?=\/)))/;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
const SHARD = /(?<!\d)(\d{1,3})[-_ ]?of[-_ ]?(\d{1,3})(?!\d)/i;
const PLATFORMS =
  'ubuntu|linux|debian|alpine|windows|win|macos|mac|osx|darwin|android|ios|chrome|chromium|firefox|webkit|safari|edge|node|nodejs|python|py|java|jdk|ruby|php|dotnet|net|postgres|mysql|sqlite|arm|amd|x64|x86';
export const PLATFORM = new RegExp(`^(?:${PLATFORMS})[\\d.]*$`, 'i');
const NOT_A_BUILD = new RegExp(
  `(?:shard|part|chunk|split|worker)[-_ ]?\\d+|(?<![a-z])(?:${PLATFORMS})[-_ ]?[1-9]\\d(?!\\d)`,
  'gi',
);
const BRANCH = /(?:^|\/)(main|master|develop|trunk)(?=\/)|(?:^|\/)branches\/([^/]+)(?=\/)/;
const RETRY = /[-_. /](?:(attempt)[-_ ]?(\d{1,2})|(?:retry|rerun)(?:[-_ ]?(\d{1,2}))?)(?=\/|\.[a-z]+$)/i;

/** `path` is relative to the report location, with forward slashes. */
export function pathFacts(path: string): PathFacts {
  const plain = path.replace(UUID, '');
  const dated = dateIn(plain);
  const rest = dated ? plain.replace(dated.text, '~') : plain;
  const numbered = BUILD.exec(rest)?.[1] ?? NUMBERED_FOLDER.exec(rest)?.[1];
  // Runners stamp each class's file with the time, so a time of day names a build only on a folder.
  const datedBuild = dated && (!dated.timed || rest.includes('/', rest.indexOf('~'))) ? dated.name : undefined;
  const build = numbered ?? datedBuild;
  const commit = COMMIT.exec(rest)?.[1];
  const branch = (build ?? commit) === undefined ? undefined : BRANCH.exec(rest);
  const [, index, total] = SHARD.exec(rest) ?? [];
  const retry = RETRY.exec(path);
  return {
    build,
    day: numbered === undefined && dated?.timed === false,
    commit,
    branch: branch?.[1] ?? branch?.[2],
    date: dated?.at,
    shard: total && Number(index) <= Number(total) ? { index: Number(index), total: Number(total) } : undefined,
    retry: retry ? { of: retry[0], attempt: retry[1] ? Number(retry[2]) : Number(retry[3] ?? 1) + 1 } : undefined,
  };
}

function dateIn(path: string): { text: string; name: string; at: number; timed: boolean } | undefined {
  const iso = DATE.exec(path);
  const dayFirst = iso ? undefined : DAY_FIRST.exec(path);
  const text = (iso ?? dayFirst)?.[0];
  if (text === undefined) return undefined;
  const day = iso ? `${iso[1]}-${iso[3]}-${iso[4]}` : `${dayFirst![3]}-${dayFirst![2]}-${dayFirst![1]}`;
  const time = iso?.[5] && `${iso[5]}:${iso[6]}:${iso[7] ?? '00'}`;
  return { text, name: time ? `${day}T${time}` : day, at: Date.parse(`${day}T${time ?? '00:00:00'}Z`), timed: !!time };
}

/** Tells the build that a path names from every other; empty when it names none. */
export function labelOf({ path }: { readonly path: string }): string {
  const { build, commit, branch, day, date } = pathFacts(path);
  if ((build ?? commit) === undefined) return '';
  // Numbers may start again each day or on each branch.
  const dayOfFolder =
    date !== undefined && !day && /\d{4}[^/]*\//.test(path) && new Date(date).toISOString().slice(0, 10);
  return [dayOfFolder, branch, build, commit].filter(Boolean).join(' ');
}

/** The path with its numbers blanked: the same for the files of a numbered series. */
export function patternOf(path: string): string {
  return path.replace(/\d+/g, '#');
}

/** The numbers that stand alone in a path, but for shard numbers and the versions of platforms. */
export function numbersIn(path: string): string[] {
  const plain = path.replace(UUID, '').replace(SHARD, '').replace(NOT_A_BUILD, '');
  return plain.match(/(?:(?<![a-z\d]|\d\.)|(?<=results?|reports?))\d+(?![a-z\d]|\.\d)/gi) ?? [];
}

/** The number that the paths of one run share, as in "results-12.xml" or "12/TEST-a.xml". */
export function sharedNumber(paths: readonly string[]): string | undefined {
  return numbersIn(paths[0]!).find((number, i) => paths.every((path) => numbersIn(path)[i] === number));
}

/** Orders "build-9" before "build-10". Loading a collator would cost more than all the sorting. */
export function naturally(a: string, b: string): number {
  if (a === b) return 0;
  const [x, y] = [a, b].map((text) => text.replace(/\d+/g, (digits) => digits.padStart(20, '0'))) as [string, string];
  return x < y ? -1 : Number(x > y);
}
