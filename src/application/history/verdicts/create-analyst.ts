import { analyse, lacksHome, mayBeginEarlier, type Analysis } from '../../../domain/analysis/analysis.js';
import { byWeight, clustersOf } from '../../../domain/analysis/clusters.js';
import type { Incident, Timings } from '../../../domain/analysis/findings.js';
import { byScore, flakesOf } from '../../../domain/analysis/flakes.js';
import { incidentsOf, openFirst, rankSuspects } from '../../../domain/analysis/incidents.js';
import { signatureOf } from '../../../domain/analysis/signature.js';
import { busiestBranch, isOn, USUAL_DEFAULTS } from '../../../domain/analysis/timeline.js';
import { byTimeAdded, timingsOf } from '../../../domain/analysis/timings.js';
import { trendOf } from '../../../domain/analysis/trend.js';
import { triageOf } from '../../../domain/analysis/triage.js';
import { WhyredError } from '../../../domain/errors.js';
import type { History } from '../../../domain/history.js';
import { sameCode, type TestRun } from '../../../domain/run.js';
import type { TestResult } from '../../../domain/test-case.js';
import { someOf } from '../../../domain/text.js';
import type { Commit, Git } from '../../../ports/git.js';
import type { HistoryStore } from '../../../ports/history-store.js';
import { DEFAULT_WINDOW } from '../../arguments.js';
import type { HistoryReader, Selection } from '../history-reader.js';
import type { Analyst } from './analyst.js';

interface Deps {
  readonly reader: HistoryReader;
  readonly store: HistoryStore;
  readonly git: Git;
  readonly defaultBranch?: string;
}

/** One suite's part of a selection. */
interface Span {
  readonly suite: string;
  readonly upTo?: TestRun;
  readonly last_n: number;
}

const LEAST_WIDENING = 20;
/** For each suite. Tracing a streak back analyses several windows for one question. */
const ANALYSES_KEPT = 4;
/** Incidents whose commits are listed: each range costs a git process. */
const MOST_RANGES = 30;
const RANGES_KEPT_MS = 60_000;

const areSame = (a: History['runs'], b: History['runs']): boolean =>
  a.length === b.length && a.every((run, at) => run === b[at]);

const isUsual = (branch: string | undefined): boolean => branch === undefined || USUAL_DEFAULTS.includes(branch);

const readError = ({ error }: TestResult): unknown => error && signatureOf(error);

const answers = new WeakMap<Analysis, Map<string, unknown>>();

/** An assistant pages through one answer in several calls. */
function once<T>(analysis: Analysis, question: string, answer: () => T): T {
  return answers
    .getOrInsertComputed(analysis, () => new Map<string, unknown>())
    .getOrInsertComputed(question, answer) as T;
}

export function createAnalyst({ reader, store, git, defaultBranch }: Deps): Analyst {
  const lastTimings = new Map<string, { runs: History['runs']; timings: Timings }>();
  const lastAnalyses = new Map<string, Analysis[]>();
  let ranges = { period: 0, known: new Map<string, Promise<readonly Commit[] | undefined>>() };
  let gitDefault: Promise<string | undefined> | undefined;

  const preferredBranch = async (): Promise<string | undefined> =>
    defaultBranch ?? (gitDefault ??= git.defaultBranch());

  async function hasRunsOn(suite: string, branch: string, before?: TestRun): Promise<boolean> {
    return (await store.listRuns({ suite, branch, before, scope: 'full', limit: 1 })).length > 0;
  }

  /** The branch that others are judged against, even where their runs have crowded it out of the window. */
  async function homeOf(runs: readonly TestRun[]): Promise<string | undefined> {
    const branches = new Set(runs.map(({ branch }) => branch));
    const isPlain = branches.size === 1 && isUsual(runs[0]!.branch);
    if (runs.length === 0 || (isPlain && defaultBranch === undefined)) return runs[0]?.branch;
    const preferred = await preferredBranch();
    const names = preferred === undefined ? USUAL_DEFAULTS : [preferred, ...USUAL_DEFAULTS];
    const ranEarlier = (name: string): Promise<boolean> => hasRunsOn(runs[0]!.suite, name, runs[0]);
    if (defaultBranch !== undefined && (await ranEarlier(defaultBranch))) return defaultBranch;
    const present = names.find((name) => branches.has(name));
    if (present !== undefined || branches.has(undefined)) return present;
    for (const name of names) if (await ranEarlier(name)) return name;
    return busiestBranch(runs);
  }

  async function spansOf(selection: Selection): Promise<Span[]> {
    const { run, branch, last_n = DEFAULT_WINDOW } = selection;
    if (branch !== undefined) await checkBranch(branch);
    const ends = await reader.selectRuns(selection);
    return ends.map((end) => ({ suite: end.suite, last_n, upTo: (run ?? branch) === undefined ? undefined : end }));
  }

  async function checkBranch(branch: string): Promise<void> {
    if ((await store.listRuns({ branch, limit: 1 })).length > 0) return;
    const recent = await store.listRuns({ limit: DEFAULT_WINDOW });
    const known = [...new Set(recent.flatMap((run) => run.branch ?? []))];
    const remedy =
      known.length > 0 ? `Recent branches: ${someOf(known)}.` : 'No recent run names its branch: leave it out.';
    throw new WhyredError('input', `No runs on branch "${branch}" are recorded.`, remedy);
  }

  /** The window, and after its last run only the reruns and filtered runs that repeat that run. */
  async function historyOf({ suite, upTo, last_n }: Span): Promise<History> {
    const history = await reader.window(suite, { last_n, upTo });
    if (!upTo) return history;
    const later = await Promise.all(
      (['rerun', 'filtered'] as const).map((scope) => store.listRuns({ suite, scope, after: upTo })),
    );
    const repeats = later
      .flatMap((runs) => runs.toReversed())
      .sort((a, b) => a.startedAt - b.startedAt)
      .filter((run) => sameCode(run, upTo) || (run.rerunOf === upTo.id && (run.commit ?? upTo.commit) === undefined));
    if (repeats.length === 0) return history;
    return { suite, runs: [...history.runs, ...(await store.packedRuns(repeats))], tests: await store.testDirectory() };
  }

  async function analysisOf(span: Span): Promise<Analysis> {
    const history = await historyOf(span);
    const recent = lastAnalyses.get(span.suite) ?? [];
    const { runs } = history;
    const known = recent.find((analysis) => areSame(analysis.history.runs, runs));
    if (known) return known;
    const analysis = analyse(history, await homeOf(runs.map(({ run }) => run)));
    lastAnalyses.set(span.suite, [analysis, ...recent].slice(0, ANALYSES_KEPT));
    return analysis;
  }

  /** Widens the window until it holds the default branch, and the start of every open streak. */
  async function tracedBack(span: Span): Promise<Analysis> {
    let analysis = await analysisOf(span);
    let added = analysis.history.runs.length;
    for (let { last_n } = span; added > 0 && (lacksHome(analysis) || mayBeginEarlier(analysis, added));) {
      last_n += Math.max(last_n, LEAST_WIDENING);
      const narrower = analysis.history.runs.length;
      analysis = await analysisOf({ ...span, last_n });
      added = analysis.history.runs.length - narrower;
    }
    return analysis;
  }

  async function perSuite<T>(selection: Selection, answer: (span: Span) => Promise<T>): Promise<T[]> {
    const found: T[] = [];
    for (const span of await spansOf(selection)) found.push(await answer(span));
    return found;
  }

  /** A range that git lacks is asked for again later, since a fetch may bring it. */
  function commitsBetween(good: string, bad: string): Promise<readonly Commit[] | undefined> {
    const period = Math.floor(Date.now() / RANGES_KEPT_MS);
    if (ranges.period !== period) ranges = { period, known: new Map() };
    return ranges.known.getOrInsertComputed(`${good}..${bad}`, () => git.commitsBetween(good, bad));
  }

  async function withSuspects(incident: Incident, place: number): Promise<Incident> {
    const [good, bad] = [incident.lastGood?.commit, incident.firstBad.commit];
    if (incident.fixedIn || place >= MOST_RANGES || !good || !bad || good === bad) return incident;
    const commits = await commitsBetween(good, bad);
    return { ...incident, commits: commits && rankSuspects(commits, incident.files) };
  }

  /** A branch's last full runs, oldest first, read without their results. */
  async function runsOn({ suite, upTo, last_n }: Span, branch: string | undefined): Promise<TestRun[]> {
    const list = async (only?: string): Promise<TestRun[]> => [
      ...(upTo?.scope === 'full' && (only === undefined || upTo.branch === only) ? [upTo] : []),
      ...(await store.listRuns({ suite, scope: 'full', branch: only, before: upTo, limit: last_n })),
    ];
    const recent = await list(branch);
    const home = branch ?? (await homeOf(recent));
    if (recent.every((run) => isOn(run, home))) return recent.slice(0, last_n).reverse();
    const unnamed = recent.filter((run) => run.branch === undefined);
    const named = home === undefined ? [] : await list(home);
    return [...named, ...unnamed]
      .sort((a, b) => b.startedAt - a.startedAt)
      .slice(0, last_n)
      .reverse();
  }

  return {
    foresee({ run, results }) {
      // A failure shows when the branch is asked for again.
      if (!isUsual(run.branch)) preferredBranch().catch(() => {});
      results.forEach(readError);
    },

    history: async (suite, selection) => (await perSuite({ ...selection, suite }, historyOf))[0]!,

    async triage(run, { last_n = DEFAULT_WINDOW } = {}) {
      const analysis = await tracedBack({ suite: run.suite, upTo: run, last_n });
      return once(analysis, `triage ${run.id}`, () => triageOf(analysis, run));
    },

    async flaky(selection) {
      const found = await perSuite(selection, async (span) => {
        const analysis = await analysisOf(span);
        return once(analysis, `flaky ${selection.branch ?? ''}`, () => flakesOf(analysis, selection.branch));
      });
      return found.flat().sort(byScore);
    },

    async incidents(selection, { fixed } = {}) {
      const query = { branch: selection.branch, fixed };
      const found = await perSuite(selection, async (span) => incidentsOf(await tracedBack(span), query));
      return Promise.all(found.flat().sort(openFirst).map(withSuspects));
    },

    async clusters(selection) {
      const found = await perSuite(selection, async (span) => {
        const analysis = await analysisOf(span);
        return once(analysis, `clusters ${selection.branch ?? ''}`, () => clustersOf(analysis, selection.branch));
      });
      return found.flat().sort(byWeight);
    },

    async timings(selection): Promise<Timings> {
      const found = await perSuite(selection, async (span) => {
        const runs = await store.packedRuns(await runsOn(span, selection.branch));
        const last = lastTimings.get(span.suite);
        if (last && areSame(last.runs, runs)) return last.timings;
        const timings = timingsOf({ suite: span.suite, runs, tests: await store.testDirectory() });
        lastTimings.set(span.suite, { runs, timings });
        return timings;
      });
      return {
        slowest: found.flatMap(({ slowest }) => slowest).sort((a, b) => b.durationMs - a.durationMs),
        degrading: found.flatMap(({ degrading }) => degrading).sort(byTimeAdded),
        slowerSuites: found.flatMap(({ slowerSuites }) => slowerSuites).sort(byTimeAdded),
      };
    },

    trends: (selection) =>
      perSuite(selection, async (span) => trendOf(span.suite, await runsOn(span, selection.branch))),
  };
}
