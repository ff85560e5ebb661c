import { WhyredError } from '../../domain/errors.js';
import type { History } from '../../domain/history.js';
import type { TestRun } from '../../domain/run.js';
import { someOf } from '../../domain/text.js';
import type { HistoryStore, RunQuery } from '../../ports/history-store.js';
import { token } from '../../ports/token.js';
import type { Work } from '../../ports/work.js';
import { DEFAULT_WINDOW } from '../arguments.js';
import type { CatchUpOptions, Intake } from './intake/intake.js';

/** The common arguments, as operations receive them. */
export interface Selection {
  readonly run?: string;
  readonly suite?: string;
  readonly branch?: string;
  readonly last_n?: number;
}

export interface HistoryReader {
  /** Imports new reports. Call it once, before the other methods. */
  refresh(work: Work, options?: CatchUpOptions): Promise<void>;
  /** The named suite, or all that have runs. An unknown name is an error that lists the known ones. */
  suites(suite?: string): Promise<readonly string[]>;
  /** The selected run of each suite that has one, newest first; by default the latest full run. Never empty. */
  selectRuns(selection: Selection): Promise<readonly TestRun[]>;
  /** The newest of `selectRuns`. */
  selectRun(selection: Selection): Promise<TestRun>;
  /** A suite's last full runs, ending at `upTo` when given, with the filtered runs and reruns among them. */
  window(suite: string, options?: { readonly last_n?: number; readonly upTo?: TestRun }): Promise<History>;
}

export const HISTORY_READER = token<HistoryReader>('HistoryReader');

export const NO_RUNS_REMEDY =
  'Run a suite, or point whyred at your reports with --reports, QA_REPORTS_DIR or "reports" in the config.';

export function createHistoryReader({ store, intake }: { store: HistoryStore; intake: Intake }): HistoryReader {
  async function suites(suite?: string): Promise<readonly string[]> {
    const known = await store.suites();
    if (suite === undefined) return known;
    const match =
      known.find((name) => name === suite) ?? known.find((name) => name.toLowerCase() === suite.toLowerCase());
    if (match !== undefined) return [match];
    const remedy = known.length > 0 ? `Suites with runs: ${someOf(known, 30)}.` : NO_RUNS_REMEDY;
    throw new WhyredError('input', `No runs of a suite "${suite}" are recorded.`, remedy);
  }

  async function newestPerSuite(names: readonly string[], query: RunQuery, skip = 0): Promise<TestRun[]> {
    const runs: TestRun[] = [];
    for (const suite of names) runs.push(...(await store.listRuns({ ...query, suite, limit: skip + 1 })).slice(skip));
    return runs.sort((a, b) => b.startedAt - a.startedAt);
  }

  async function named(run: string, names: readonly string[], branch?: string): Promise<readonly TestRun[]> {
    if (/^(latest|previous)$/i.test(run)) {
      return newestPerSuite(names, { branch, scope: 'full' }, run.toLowerCase() === 'previous' ? 1 : 0);
    }
    const byId = (await store.listRuns({ id: run })).filter(({ suite }) => names.includes(suite));
    if (byId.length > 0) return byId;
    const byBuild = await newestPerSuite(names, { branch, build: run.replace(/^#/, ''), scope: 'full' });
    if (byBuild.length > 0 || run.length < 4) return byBuild;
    const onCommit = await store.listRuns({ branch, commitPrefix: run.toLowerCase(), scope: 'full' });
    const commits = [...new Set(onCommit.map(({ commit }) => commit!))];
    if (commits.some((commit) => !commit.startsWith(commits[0]!) && !commits[0]!.startsWith(commit))) {
      throw new WhyredError('input', `"${run}" starts several commits: ${someOf(commits)}.`, 'Give more of it.');
    }
    return newestPerSuite(names, { branch, commitPrefix: run.toLowerCase(), scope: 'full' });
  }

  async function selectRuns({ run = 'latest', suite, branch }: Selection): Promise<readonly TestRun[]> {
    const names = await suites(suite);
    if (names.length === 0) throw new WhyredError('input', 'No runs are recorded yet.', NO_RUNS_REMEDY);
    const runs = await named(run, names, branch);
    if (runs.length > 0) return runs;
    const recent = await store.listRuns({ suite: suite && names[0], limit: 5 });
    const labels = recent.map(({ id, build, branch, scope }) => {
      const facts = [build && `build ${build}`, branch, scope !== 'full' && scope].filter(Boolean);
      return facts.length > 0 ? `${id} (${facts.join(', ')})` : id;
    });
    throw new WhyredError(
      'input',
      `No full run matches "${run}"${branch ? ` on branch "${branch}"` : ''}.`,
      `Name one by id, build or commit. The newest: ${labels.join(', ')}.`,
    );
  }

  return {
    refresh: (work, options) => intake.catchUp(work, options),
    suites,
    selectRuns,
    selectRun: async (selection) => (await selectRuns(selection))[0]!,
    async window(suite, { last_n = DEFAULT_WINDOW, upTo } = {}) {
      const earlier = upTo?.scope === 'full' ? last_n - 1 : last_n;
      // The full run just before the window bounds it, so that reruns never crowd full runs out.
      const bound = (await store.listRuns({ suite, scope: 'full', before: upTo, limit: earlier + 1 }))[earlier];
      const listed = await store.listRuns({ suite, before: upTo, after: bound });
      const runs = await store.packedRuns([...listed.toReversed(), ...(upTo ? [upTo] : [])]);
      return { suite, runs, tests: await store.testDirectory() };
    },
  };
}
