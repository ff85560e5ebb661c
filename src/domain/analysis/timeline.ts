import type { History, PackedRun } from '../history.js';
import type { TestRun } from '../run.js';
import { byFrequency } from './grouping.js';

/** A run, and the later reruns and filtered runs of the same code. Numbers are places in `History.runs`. */
export interface Step {
  readonly at: number;
  readonly repeats: number[];
}

/** The runs of one branch in one environment: only within a line does a pass end a streak of failures. */
export interface Line {
  /** `home` is the branch that others are judged against. `partial` holds filtered runs of code that no full run saw. */
  readonly role: 'home' | 'branch' | 'partial';
  readonly environment: string;
  readonly steps: Step[];
}

export interface Timeline {
  readonly lines: readonly Line[];
  /** For each run, a number that it shares with exactly the runs of the same code and environment. */
  readonly codes: readonly number[];
  readonly environments: readonly string[];
  /** The place of the last run that begins a step. */
  readonly newest: number;
}

export const USUAL_DEFAULTS = ['main', 'master', 'trunk', 'develop'];

const ABBREVIATED = /^[\da-f]{7,39}$/;

/** Stands in for a default branch where none of the usual names has runs. */
export function busiestBranch(runs: readonly TestRun[]): string | undefined {
  return byFrequency(runs.map(({ branch }) => branch))[0];
}

/** A run that names no branch is taken to be of the home branch. */
export function isOn({ branch }: TestRun, home: string | undefined): boolean {
  return branch === undefined || branch === home;
}

export function environmentOf({ environment = '', profile = '' }: TestRun): string {
  return `${environment}\n${profile}`;
}

export function timelineOf({ runs }: History, home: string | undefined): Timeline {
  const environments = runs.map(({ run }) => environmentOf(run));
  const codeNumbers = new Map<string, number>();
  const commits = inFull(runs.map(({ run }) => run.commit));
  const codes = runs.map(({ run }, at) => {
    const key = run.commit === undefined ? run.id : `${commits[at]}\n${run.dirty ?? ''}\n${environments[at]}`;
    return codeNumbers.getOrInsert(key, codeNumbers.size);
  });

  let newest = 0;
  const lines = new Map<string, Line>();
  const stepOfRun = new Map<string, Step>();
  const stepOfCode = new Map<number, Step>();
  runs.forEach(({ run }, at) => {
    const repeated = stepOfRun.get(run.rerunOf ?? '');
    const mayBeSame = repeated && (codes[repeated.at] === codes[at] || neitherHasCommit(runs[repeated.at]!, run));
    let step = run.scope === 'full' ? undefined : mayBeSame ? repeated : stepOfCode.get(codes[at]!);
    if (step) step.repeats.push(at);
    else {
      const role = run.scope !== 'full' ? 'partial' : isOn(run, home) ? 'home' : 'branch';
      const environment = environments[at]!;
      const key = [role, { home: '', branch: run.branch, partial: at }[role], environment].join('\n');
      step = { at: (newest = at), repeats: [] };
      lines.getOrInsertComputed(key, (): Line => ({ role, environment, steps: [] })).steps.push(step);
      stepOfCode.set(codes[at]!, step);
    }
    stepOfRun.set(run.id, step);
  });
  return { lines: [...lines.values()], codes, environments, newest };
}

/** One report may abbreviate the commit that another gives whole. */
function inFull(commits: readonly (string | undefined)[]): (string | undefined)[] {
  const byStart = Map.groupBy(new Set(commits), (commit) => commit?.slice(0, 7));
  return commits.map((commit) => {
    if (commit === undefined || !ABBREVIATED.test(commit)) return commit;
    const longer = byStart.get(commit.slice(0, 7))!.filter((other) => other !== commit && other!.startsWith(commit));
    return longer.length === 1 ? longer[0] : commit;
  });
}

function neitherHasCommit({ run: original }: PackedRun, rerun: TestRun): boolean {
  return (
    original.commit === undefined && rerun.commit === undefined && environmentOf(original) === environmentOf(rerun)
  );
}
