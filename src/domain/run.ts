import type { Outcome } from './outcome.js';
import type { Problem, Shard } from './report.js';
import type { TestResult, Totals } from './test-case.js';
import { shortCommit } from './text.js';

/** Only a `full` run stands for its suite. The others add evidence. */
export type Scope = 'full' | 'filtered' | 'rerun';

/** A file or job that went into a run, so that importing it again changes nothing. */
export interface RunPart {
  readonly name: string;
  readonly digest: string;
  readonly shard?: Shard;
  readonly format?: string;
  /** Rises with each retry of the job that made the part. */
  readonly attempt?: number;
  /** The digests of the earlier attempts that are folded into this part. */
  readonly superseded?: readonly string[];
  /** The same for the parts that one `import` brought. */
  readonly batch?: string;
  /** From a second account of the build, and dropped when the CI service next gives its own. */
  readonly interim?: boolean;
  /** The matrix leg that its tests were named after, because other parts hold the same tests. */
  readonly leg?: string;
  /** How many of the run's results and problems are its own. They lie in the order of the parts. */
  readonly tests?: number;
  readonly problems?: number;
}

export interface CoverageCount {
  readonly covered: number;
  readonly total: number;
}

/** One build of one suite on one commit, branch and environment. */
export interface TestRun {
  /** "r12": short, and unique within the store. */
  readonly id: string;
  /** Names the run before it has an id: saving the same key twice gives one run. */
  readonly key: string;
  readonly suite: string;
  readonly build?: string;
  readonly commit?: string;
  /** Digests of the uncommitted changes that the run saw: of tracked files, then "+" and that of untracked ones. */
  readonly dirty?: string;
  readonly branch?: string;
  readonly environment?: string;
  /** Epoch milliseconds. History is ordered by this, then by the order of saving. */
  readonly startedAt: number;
  readonly durationMs: number;
  readonly url?: string;
  /** "runner", "folder", "import", "gitlab" or "github". */
  readonly source: string;
  readonly scope: Scope;
  readonly filter?: string;
  readonly profile?: string;
  /** The id of the run whose failures this one repeated. */
  readonly rerunOf?: string;
  readonly outcome: Outcome;
  readonly totals: Totals;
  readonly problems: readonly Problem[];
  readonly coverage?: Readonly<Partial<Record<'lines' | 'statements' | 'functions' | 'branches', CoverageCount>>>;
}

/** A run with all that it holds, as it is handed to the store. */
export interface RunRecord {
  readonly run: Omit<TestRun, 'id'>;
  readonly results: readonly TestResult[];
  readonly parts: readonly RunPart[];
}

/** Reports often abbreviate commits. */
export function sameCommit(a: string | undefined, b: string | undefined): boolean {
  if (a === undefined || b === undefined) return false;
  return a === b || (Math.min(a.length, b.length) >= 7 && (a.startsWith(b) || b.startsWith(a)));
}

/** Unknown commits are never the same: a pass after an unseen edit is a fix, not a flake. */
export function sameCode(a: TestRun, b: TestRun): boolean {
  return sameCommit(a.commit, b.commit) && a.dirty === b.dirty && a.environment === b.environment;
}

/** The part of `dirty` that running tests does not change, as they may by leaving files behind. */
export function trackedEdits(dirty: string | undefined): string {
  return dirty?.split('+')[0] ?? '';
}

/** How results name a run. `build` falls back to the run's id, so that it can always be passed as `run`. */
export interface RunRef {
  readonly id: string;
  readonly suite: string;
  readonly build: string;
  readonly commit?: string;
  readonly branch?: string;
  readonly environment?: string;
  readonly startedAt: string;
  readonly url?: string;
}

export function refOf(run: TestRun): RunRef {
  const { id, suite, commit, branch, environment, url } = run;
  const startedAt = new Date(run.startedAt).toISOString();
  return { id, suite, build: run.build ?? id, commit, branch, environment, startedAt, url };
}

/** "build 1042 (3fa9c1d2)" or "run r12" */
export function runLabel({ id, build, commit }: { id: string; build?: string; commit?: string }): string {
  const name = build && build !== id ? `build ${build}` : `run ${id}`;
  return commit ? `${name} (${shortCommit(commit)})` : name;
}

/** Whether every one of `parts` is among `known`, with the same content. */
export function addsNothingTo(known: readonly RunPart[], parts: readonly RunPart[]): boolean {
  const digests = new Set(known.map(({ digest }) => digest));
  return parts.every(({ digest }) => digests.has(digest));
}
