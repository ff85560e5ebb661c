import * as z from 'zod';
import { WhyredError } from '../../../domain/errors.js';
import { runLabel } from '../../../domain/run.js';
import { clip, plural, shortCommit, someOf } from '../../../domain/text.js';
import type { Commit } from '../../../ports/git.js';
import { WORKTREES } from '../../../ports/worktrees.js';
import { common } from '../../arguments.js';
import { fields, list, table, toned } from '../../doc.js';
import { defineOperation, type Result } from '../../operation.js';
import { bisect, type Conclusion } from './bisection.js';
import { sampler, type Step } from './sampler.js';
import { howToRun, SUBJECT_NEEDS, subjectOf } from './subject.js';

/** A flake is allowed this chance of failing every repeat at the commit that is blamed. */
const RISK = 0.002;
/** Assumed of a test with no record of flaking. */
const UNKNOWN_FLAKE_RATE = 0.35;
const MOST_REPEATS = 25;

interface Found extends Result {
  readonly outcome: Conclusion['outcome'];
  readonly test: string;
  readonly culprit?: Commit;
  readonly candidates?: readonly Commit[];
  readonly steps: readonly Step[];
}

function explain(
  conclusion: Exclude<Conclusion, { outcome: 'found' | 'narrowed' }>,
  id: string,
  dirty: boolean,
  note = '',
): string {
  const at = shortCommit(conclusion.commit);
  const setUp = 'A fresh checkout may need the suite\'s "setup" command.';
  return {
    'not-reproduced': `No culprit: ${id} does not fail in a fresh checkout of ${at}. ${dirty ? 'The run had uncommitted changes: look at those first.' : 'It is flaky, or the cause is outside the commits.'}`,
    flaky: `No culprit: ${id} both passes and fails at ${at}, so it is flaky.`,
    untestable: `No culprit: the failure cannot be repeated in a fresh checkout of ${at}. ${note.replace(/\.?$/, '.')} ${setUp}`,
    'never-passed': `No culprit: ${id} fails the same way as far back as ${at}, so the cause may lie outside the commits, in a service, data or a dependency. ${setUp}`,
  }[conclusion.outcome];
}

export const findCulprit = defineOperation({
  tool: 'find_culprit',
  command: 'bisect',
  toolset: 'suites',
  title: 'Find the commit that broke a test',
  description:
    'Bisect a regression to its commit, in a separate git worktree. Withstands flakes and commits that do not build.',
  effect: 'run',
  input: () =>
    z.strictObject({
      testName: common.testName.optional().describe("A test's id or part of its name. Default: the worst failure"),
      suite: common.suite,
      run: common.run,
      good: z.string().min(1).optional().describe('A commit that passed. Default: from history, or searched'),
      bad: z.string().min(1).optional().describe("A commit that fails. Default: the run's"),
    }),
  positionals: ['testName'],
  example: 'bisect "applies a coupon" --good v2.3.0',
  needs: { ...SUBJECT_NEEDS, withWorktree: WORKTREES },
  async run({ good, bad, ...selection }, deps, call): Promise<Found> {
    const { triage, failures } = await subjectOf(selection, deps, call);
    const { run } = triage;
    const [failure] = failures;
    if (!failure)
      throw new WhyredError(
        'input',
        `No such test failed in ${runLabel(run)} (outcome: ${run.outcome}).`,
        `Name a failing test or run; ${call.nameOf('triage')} lists them.`,
      );
    const { id } = failure;
    if (failure.passedOnSameCode && !good) {
      return {
        summary: `No culprit: ${id} both passed and failed on the same code, so it is ${failure.verdict === 'outage' ? 'an outage' : 'flaky'}.`,
        outcome: 'flaky',
        test: id,
        steps: [],
      };
    }
    const asked = new Set(failures.map(({ cause }) => cause));
    const others = triage.causes.filter(
      (other) => other.id !== failure.cause && asked.has(other.id) && other.verdict === 'regression',
    );
    if (others.length > 0)
      call.note(
        `Other regressions need their own search: ${someOf(
          others.map(({ tests }) => tests[0]!),
          3,
        )}.`,
      );

    const cause = triage.causes.find((candidate) => candidate.id === failure.cause)!;
    const [test] = await deps.store.results(run.id, { ids: [id] });
    const { suite, profile } = await howToRun(run, deps);
    const flake = (await deps.analyst.flaky({ suite: run.suite })).find((known) => known.id === id);
    const repeats = Math.min(
      MOST_REPEATS,
      Math.ceil(Math.log(RISK) / Math.log(Math.max(UNKNOWN_FLAKE_RATE, flake?.interval[1] ?? 0))),
    );

    return deps.withWorktree(suite.cwd, async (worktree): Promise<Found> => {
      async function named(revision: string): Promise<string> {
        const commit = await worktree.resolve(revision);
        if (commit) return commit;
        throw new WhyredError(
          'input',
          `The repository has no commit "${clip(revision, 80)}".`,
          'Fetch it (git fetch, with --unshallow in a shallow clone), or name another.',
        );
      }
      // A flake just before the break moves the first bad run too early, so the run at hand is the surer start.
      const from = await named(bad ?? run.commit ?? 'HEAD');
      const to = good ? await named(good) : cause.lastGood?.commit && (await worktree.resolve(cause.lastGood.commit));
      const fingerprints = [failure.fingerprint, ...cause.fingerprints];
      const { steps, sample } = sampler({
        suites: deps.suites,
        suite,
        profile,
        test: test!,
        fingerprints,
        worktree,
        call,
      });
      const conclusion = await bisect({
        graph: worktree,
        bad: from,
        good: to === from ? undefined : to,
        repeats,
        sample,
      });
      const base = { outcome: conclusion.outcome, test: id, steps: [...steps.values()] };

      if (conclusion.outcome === 'found') {
        const culprit = await worktree.describe(conclusion.culprit);
        const failed = steps.get(culprit.sha)!.results.filter((result) => result === 'fail').length;
        const before = conclusion.addsTest ? 'the test does not exist under this name before it' : 'its parent passes';
        return {
          summary: `Commit ${shortCommit(culprit.sha)} "${clip(culprit.subject, 100)}" broke ${id}: it failed ${plural(failed, 'time')} there with no pass, and ${before}.`,
          culprit,
          ...base,
        };
      }
      if (conclusion.outcome === 'narrowed') {
        const candidates: Commit[] = [];
        for (const commit of conclusion.candidates) candidates.push(await worktree.describe(commit));
        return {
          summary: `One of ${plural(candidates.length, 'commit')} broke ${id}. Those that cannot be tested hide which.`,
          candidates,
          ...base,
        };
      }
      return { summary: explain(conclusion, id, run.dirty !== undefined, steps.get(conclusion.commit)?.note), ...base };
    });
  },
  tone: ({ outcome }) => (outcome === 'found' ? 'strong' : 'warn'),
  render: ({ culprit, candidates = [], steps }) => [
    culprit &&
      fields({
        Commit: toned('bad', culprit.sha),
        Author: culprit.author,
        Date: culprit.date,
        Files: culprit.files.join(', '),
      }),
    list(candidates.map(({ sha, subject, author }) => [toned('warn', shortCommit(sha)), ` ${subject} (${author})`])),
    table(
      ['Tested', 'Results', 'Note'],
      steps.map(({ commit, results, note }) => [commit, results.join(' '), note ?? '']),
    ),
  ],
});
