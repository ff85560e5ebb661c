import type { Worktree } from '../../../ports/worktrees.js';

/** One run of the test at one commit. `other` is a failure with another error; `absent`, that the test does not exist. */
export type Sample = 'pass' | 'fail' | 'other' | 'absent' | 'untestable';

export type Conclusion =
  | { readonly outcome: 'found'; readonly culprit: string; readonly addsTest: boolean }
  /** Commits that cannot be tested hide which of these it is. */
  | { readonly outcome: 'narrowed'; readonly candidates: readonly string[] }
  | { readonly outcome: 'not-reproduced' | 'flaky' | 'untestable' | 'never-passed'; readonly commit: string };

export interface Search {
  readonly graph: Pick<Worktree, 'suspects' | 'ancestors' | 'parents'>;
  readonly bad: string;
  readonly good?: string;
  /** Failures in a row that a flake is too unlikely to give. */
  readonly repeats: number;
  sample(commit: string, suspectsLeft?: number): Promise<Sample>;
}

const FURTHEST_BACK = 4096;
/** Passes that show the culprit's parent was not good by luck. */
const PARENT_PASSES = 3;

/**
 * A pass is believed at once, a failure only provisionally: the commit that the search ends on is then run until a
 * flake is ruled out, and if it passes after all, the search goes on above it. Repeats are so spent on two commits
 * instead of on every one.
 */
export async function bisect({ graph, bad, good, repeats, sample }: Search): Promise<Conclusion> {
  const seen = new Map<string, Sample[]>();
  const count = (commit: string, kind: Sample): number => seen.get(commit)?.filter((one) => one === kind).length ?? 0;

  async function take(commit: string, left?: number): Promise<void> {
    seen.set(commit, [...(seen.get(commit) ?? []), await sample(commit, left)]);
  }

  async function judge(commit: string, failures: number, left?: number): Promise<'good' | 'bad' | 'skip'> {
    for (;;) {
      if (count(commit, 'pass') + count(commit, 'absent') > 0) return 'good';
      if (count(commit, 'fail') >= failures) return 'bad';
      // Another error may be a flake's, so it is tried again before the commit is given up.
      if (count(commit, 'untestable') > 0 || count(commit, 'other') >= repeats)
        return count(commit, 'fail') > 0 ? 'bad' : 'skip';
      await take(commit, left);
    }
  }

  async function passesReliably(commit: string): Promise<boolean> {
    while (
      count(commit, 'pass') < PARENT_PASSES &&
      count(commit, 'fail') < repeats &&
      seen.get(commit)!.length < 2 * repeats
    )
      await take(commit);
    return count(commit, 'fail') < repeats;
  }

  const first = await judge(bad, 1);
  if (first !== 'bad') return { outcome: first === 'good' ? 'not-reproduced' : 'untestable', commit: bad };

  // From the given good commit if it is good, else from ever further back.
  const bads = [bad];
  const goods: string[] = [];
  const givenIs = good && (await judge(good, repeats));
  if (good && givenIs === 'good') goods.push(good);
  else {
    if (good && givenIs === 'bad') bads.push(good);
    const line = await graph.ancestors(bads.at(-1)!, FURTHEST_BACK);
    for (let back = 1; goods.length === 0 && back < 2 * line.length; back *= 2) {
      const commit = line[Math.min(back, line.length) - 1]!;
      const verdict = await judge(commit, 1);
      if (verdict !== 'skip') (verdict === 'good' ? goods : bads).push(commit);
    }
    if (goods.length === 0) {
      const oldest = bads.pop()!;
      if ((await judge(oldest, repeats)) === 'bad') return { outcome: 'never-passed', commit: oldest };
      if (bads.length === 0) return { outcome: 'flaky', commit: oldest };
      goods.push(oldest);
    }
  }

  const skipped = new Set<string>();
  for (let skipsInARow = 0; ;) {
    const earliest = bads.at(-1)!;
    const suspects = await graph.suspects(earliest, goods);
    const untried = suspects.filter((commit) => commit !== earliest && !skipped.has(commit));
    if (untried.length > 0) {
      // Commits that do not build come in stretches, so each skip looks further from the middle.
      const commit = untried[Math.min(2 ** skipsInARow - 1, untried.length >> 1)]!;
      const verdict = await judge(commit, 1, suspects.length);
      skipsInARow = verdict === 'skip' ? skipsInARow + 1 : 0;
      if (verdict === 'skip') skipped.add(commit);
      else (verdict === 'good' ? goods : bads).push(commit);
      continue;
    }

    // The failure that led the search here is no part of the proof.
    if (suspects.length === 0 || (await judge(earliest, repeats + 1)) === 'good') {
      goods.push(bads.pop()!);
      if (bads.length === 0) return { outcome: 'flaky', commit: earliest };
      continue;
    }
    if (suspects.length > 1) return { outcome: 'narrowed', candidates: suspects };

    // A good commit on another branch vouches for the parents without their having run.
    const parents = await graph.parents(earliest);
    for (const parent of parents) {
      const verdict = await judge(parent, repeats);
      if (verdict === 'bad') return bisect({ graph, bad: parent, repeats, sample });
      if (count(parent, 'pass') > 0 && !(await passesReliably(parent))) return { outcome: 'flaky', commit: parent };
    }
    return { outcome: 'found', culprit: earliest, addsTest: parents.every((parent) => count(parent, 'absent') > 0) };
  }
}
