import type { RunMetadata, Shard } from '../../../domain/report.js';
import { textOf, type Json } from './format.js';
import { detached } from './strings.js';
import { instantOf } from './time.js';

/** Property names in lower case without punctuation, the most telling first. */
const SPELLINGS = {
  build:
    'build buildnumber buildid buildno buildnum cibuild cibuildnumber cibuildid cipipelineid pipelineid githubrunnumber githubrunid runnumber circlebuildnum buildkitebuildnumber buildbuildid buildorder',
  commit:
    'commit commitsha commithash commitid gitcommit gitcommitid gitcommitsha gitcommithash gitsha githash cicommitsha githubsha circlesha1 buildkitecommit buildsourceversion buildvcsnumber vcsrevision gitrevision sha revision',
  branch:
    'branch branchname gitbranch cicommitbranch cicommitrefname githubheadref githubrefname circlebranch buildkitebranch buildsourcebranch vcsbranch gitref githubref',
  environment: 'environment testenvironment testenv environmentname cienvironmentname env',
  url: 'buildurl cipipelineurl pipelineurl cijoburl circlebuildurl buildkitebuildurl buildhref',
  suite: 'whyredsuite',
  shard: 'shard',
  shardIndex: 'shardindex cinodeindex',
  shardTotal: 'shardtotal shardcount totalshards cinodetotal',
} as const;
type Field = keyof typeof SPELLINGS;

const FIELD_OF = new Map(
  Object.entries(SPELLINGS).flatMap(([field, names]) =>
    names.split(' ').map((name, rank) => [name, { field: field as Field, rank }] as const),
  ),
);

/** Ant and Maven list every property of the build, where `build` is a folder and `revision` a version. */
const PLAUSIBLE: Partial<Record<Field, RegExp>> = {
  build: /^(?=.*\d)[^/\\]+$/,
  commit: /^[\w-]+$/,
  url: /^https?:\/\/\S+$/,
};

/** Gathers what a report says about its run. The first value wins among equally telling names. */
export class MetadataCollector {
  private readonly found: Partial<Record<Field, { value: string; rank: number }>> = {};
  /** The names that gave a value. Each suite of a report tends to repeat them. */
  private readonly taken: string[] = [];
  private startedAt: number | undefined;
  private lastStamp: unknown;

  property(name: string, told: unknown): void {
    if (this.taken.includes(name)) return;
    const key = name.toLowerCase().replace(/^env\.|[^a-z\d]/g, '');
    const { field, rank = 0 } = FIELD_OF.get(key) ?? {};
    if (!field || rank >= (this.found[field]?.rank ?? Infinity)) return;
    const value = textOf(told).trim();
    if (!value || value.length > 500 || value.startsWith('${') || PLAUSIBLE[field]?.test(value) === false) return;
    this.found[field] = { value: detached(value), rank };
    this.taken.push(name);
  }

  properties(object: Json): void {
    if (typeof object !== 'object') return;
    for (const [name, value] of Object.entries(object ?? {})) this.property(name, value);
  }

  /** The run started at the earliest time that its report mentions. */
  time(stamp: unknown): void {
    if (stamp === this.lastStamp) return;
    this.lastStamp = stamp;
    const instant = instantOf(stamp);
    if (instant !== undefined && instant < (this.startedAt ?? Infinity)) this.startedAt = instant;
  }

  result(): RunMetadata {
    const value = (field: Field): string | undefined => this.found[field]?.value;
    const all: RunMetadata = {
      suite: value('suite'),
      build: value('build'),
      commit: value('commit'),
      branch: value('branch')?.replace(/^(?:refs\/heads\/|(?:refs\/remotes\/)?origin\/)/, ''),
      environment: value('environment'),
      url: value('url'),
      startedAt: this.startedAt,
      shard: shardOf(value('shard') ?? `${value('shardIndex')}/${value('shardTotal')}`),
    };
    // Callers spread this over what they know from elsewhere.
    return Object.fromEntries(Object.entries(all).filter(([, each]) => each !== undefined));
  }
}

function shardOf(text: string): Shard | undefined {
  const [index = 0, total = 0] = /^(\d{1,4}) ?(?:\/|of) ?(\d{1,4})$/.exec(text)?.slice(1).map(Number) ?? [];
  return index >= 1 && index <= total ? { index, total } : undefined;
}
