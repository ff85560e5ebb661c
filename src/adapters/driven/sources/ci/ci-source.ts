import { WhyredError } from '../../../../domain/errors.js';
import { buildKey, type Piece } from '../../../../domain/intake/join-run.js';
import { plural, someOf } from '../../../../domain/text.js';
import type { ReportReader } from '../../../../ports/report-reader.js';
import type { Receiver, ReportSource } from '../../../../ports/report-source.js';
import type { Work } from '../../../../ports/work.js';
import { HttpError, type HttpClient } from '../../http/http.js';
import { openSession, type Session } from './session.js';

/** How far a sync pages on, past its usual depth, to close the gap to the last sync. */
const WIDEST_GAP = 1_000;
/** After this many builds have failed to download, the service is taken to be down. */
const MOST_FAILURES = 5;

/** A pipeline or workflow run, as its service lists it. */
export interface Build {
  readonly id: string;
  /** Changes when a job is retried. */
  readonly version: string;
  readonly finished: boolean;
  readonly commit: string;
  readonly branch?: string;
  readonly url?: string;
  readonly startedAt: number;
}

export interface BuildMark {
  readonly version: string;
  readonly recorded: boolean;
  /** The versions of child pipelines, which change without their parent. */
  readonly children?: Readonly<Record<string, string>>;
}

export interface Fetched extends Pick<BuildMark, 'children'> {
  readonly pieces: readonly Piece[];
}

/** What differs between CI services. One is made for each sync. */
export interface CiService<B extends Build> {
  /** Changed builds come first in the list, so that a page without one ends the search. */
  readonly listsByChange: boolean;
  /** Pages of builds, newest first. */
  list(): AsyncIterable<readonly B[]>;
  /** Known builds that changed without a new version. */
  outdated?(marks: ReadonlyMap<string, BuildMark>): Promise<readonly B[]>;
  /** Undefined while a part of it is still running. */
  fetch(build: B): Promise<Fetched | undefined>;
  /** The suite that a build belongs to; undefined when it has nothing to do with tests. */
  suiteOf(build: B, hasTests: boolean, listed: readonly B[]): Promise<string | undefined>;
}

export interface CiOptions {
  readonly kind: 'gitlab' | 'github';
  readonly name: string;
  /** Tells this project's marks from any other's. */
  readonly markPrefix: string;
  /** Which of its builds are wanted. How far back they are all known depends on it. */
  readonly selection: string;
  readonly client: HttpClient;
  readonly reader: ReportReader;
  readonly builds: number;
  readonly concurrency: number;
}

export function createCiSource<B extends Build>(
  options: CiOptions,
  connect: (session: Session, receiver: Receiver) => CiService<B>,
): ReportSource {
  const prefix = `${options.markPrefix}:build:`;
  const depthKey = `${options.markPrefix}:depth:${options.selection}`;

  async function sync(service: CiService<B>, receiver: Receiver, work: Work, depth: number): Promise<void> {
    const stored = await receiver.marks(prefix);
    const marks = new Map(
      [...stored].map(([key, value]) => [key.slice(prefix.length), JSON.parse(value) as BuildMark]),
    );
    const reached = Number((await receiver.marks(depthKey)).get(depthKey) ?? 0);
    work.progress({ message: `Listing the builds of ${options.name}` });
    const listed = await listBuilds(service, marks, depth, reached >= depth);
    const changed = [...listed.filter((build) => isNew(build, marks)), ...((await service.outdated?.(marks)) ?? [])];
    const builds = [...new Map(changed.map((build) => [build.id, build])).values()];
    const wanted = builds
      .filter(({ finished }) => finished)
      .sort((a, b) => a.startedAt - b.startedAt || Number(a.id) - Number(b.id));
    const running = builds.filter(({ finished }) => !finished).map(({ id }) => id);
    const untested: string[] = [];
    const failures: WhyredError[] = [];
    // Until this sync is through, the next may not stop at the first page that it knows.
    if (wanted.length > 0 && reached > 0) await receiver.saveMarks(new Map([[depthKey, '0']]));

    // Builds are fetched ahead but saved in order, and no more are held than are being fetched.
    const ahead = new Map<B, Promise<Fetched | undefined>>();
    for (const [done, build] of wanted.entries()) {
      for (const next of wanted.slice(done, done + options.concurrency * 2)) {
        if (!ahead.has(next))
          void ahead
            .set(next, service.fetch(next))
            .get(next)!
            .catch(() => {});
      }
      work.progress({ message: `Fetching the builds of ${options.name}`, done, total: wanted.length });
      try {
        const fetched = await ahead.get(build);
        if (!fetched) running.push(build.id);
        else if (!(await save(build, fetched))) untested.push(build.id);
      } catch (error) {
        if (!concernsOneBuild(error) || failures.push(error) === MOST_FAILURES) throw error;
      } finally {
        ahead.delete(build);
      }
    }

    async function save(build: B, { pieces, children }: Fetched): Promise<boolean> {
      const hasTests = pieces.some(({ report }) => report.cases.length > 0);
      const isTelling = pieces.some(({ report }) => report.problems.some(({ kind }) => kind !== 'cancelled'));
      const suite =
        hasTests || isTelling || marks.get(build.id)?.recorded
          ? await service.suiteOf(build, hasTests, listed)
          : undefined;
      const mark = new Map([
        [prefix + build.id, JSON.stringify({ version: build.version, recorded: !!suite, children })],
      ]);
      if (!suite) return receiver.saveMarks(mark).then(() => false);
      const { id, commit, branch, url, startedAt } = build;
      const said = { suite, build: id, commit, branch, url, startedAt };
      const facts = { ...said, key: buildKey(said), source: options.kind, scope: 'full' } as const;
      await receiver.deliver({ facts, pieces, whole: true, marks: mark });
      return true;
    }

    if (running.length > 0) work.note(`Still running, and left for the next sync: build ${someOf(running, 5)}.`);
    if (untested.length > 0) work.note(`No test reports, so no run: build ${someOf(untested.reverse(), 5)}.`);
    const [failure] = failures;
    if (failure) {
      const message = `${failures.length} of ${plural(wanted.length, 'new build')} could not be fetched. ${failure.message}`;
      throw new WhyredError(
        'upstream',
        message,
        `${failure.remedy ?? ''} The next sync fetches only what is missing.`.trim(),
      );
    }
    if (wanted.length > 0 || reached < depth)
      await receiver.saveMarks(new Map([[depthKey, String(Math.max(reached, depth))]]));
  }

  return {
    name: options.name,
    async collect(receiver, work, depth = options.builds) {
      const session = openSession(options, work);
      try {
        await sync(connect(session, receiver), receiver, work, depth);
      } finally {
        await session.close();
      }
    },
  };
}

function isNew({ id, version }: Build, marks: ReadonlyMap<string, BuildMark>): boolean {
  return marks.get(id)?.version !== version;
}

async function listBuilds<B extends Build>(
  service: CiService<B>,
  marks: ReadonlyMap<string, BuildMark>,
  depth: number,
  isUpToDepth: boolean,
): Promise<B[]> {
  const listed: B[] = [];
  for await (const page of service.list()) {
    listed.push(...page);
    const firstKnown = marks.size === 0 ? 0 : listed.findIndex(({ id }) => marks.has(id));
    if (firstKnown >= 0 && listed.length >= depth) return listed.slice(0, Math.max(depth, firstKnown));
    const last = page.at(-1);
    if (
      listed.length >= Math.max(depth, WIDEST_GAP) ||
      (service.listsByChange && isUpToDepth && last && !isNew(last, marks))
    )
      break;
  }
  return listed;
}

/** A refused token or a spent rate limit would fail every other build too. */
function concernsOneBuild(error: unknown): error is HttpError {
  return error instanceof HttpError && error.kind === 'upstream' && ![401, 403, 429].includes(error.status ?? 0);
}
