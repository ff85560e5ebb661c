import * as z from 'zod';
import type { JudgedFailure } from '../../../domain/analysis/findings.js';
import { needsRerun } from '../../../domain/analysis/reruns.js';
import { FAILED, FLAKY, PASSED } from '../../../domain/history.js';
import { refOf, runLabel, sameCommit, type TestRun } from '../../../domain/run.js';
import { percent, plural, shortCommit } from '../../../domain/text.js';
import type { CodeState } from '../../../ports/git.js';
import { common } from '../../arguments.js';
import { fields, heading, stripOf, toned } from '../../doc.js';
import { runSentence, runSubject } from '../../history/runs/run-view.js';
import { defineOperation } from '../../operation.js';
import { rerunInRounds, type Tally } from './rounds.js';
import { howToRun, SUBJECT_NEEDS, subjectOf, type SubjectDeps } from './subject.js';

const DEFAULT_MOST_RERUNS = 100;

type Finding = JudgedFailure['verdict'] | 'fixed' | 'not yet confirmed' | 'still failing' | 'not executed';

const TONES = {
  regression: 'bad',
  'still failing': 'bad',
  'not executed': 'bad',
  undecided: 'warn',
  outage: 'warn',
  'not yet confirmed': 'warn',
  flaky: 'info',
  fixed: 'good',
} as const satisfies Record<Finding, string>;

const passesOf = ({ statuses }: Tally): number => statuses.filter((status) => status === 'passed').length;

/** Clean passes that earlier calls got on the present code since the test last failed, so that a long confirmation can go on. */
async function earlierPasses(
  run: TestRun,
  code: CodeState | undefined,
  { store }: SubjectDeps,
): Promise<(id: string) => number> {
  const later = await store.listRuns({ suite: run.suite, after: run });
  const same = await store.packedRuns(
    later.filter(
      ({ commit, dirty, environment }) =>
        commit === code?.commit && dirty === code?.dirty && environment === run.environment,
    ),
  );
  const tests = await store.testDirectory();
  return (id) => {
    const statuses = same.map((packed) => packed.statuses[packed.tests.indexOf(tests.numberOf(id)!)]);
    const failedAt = statuses.findIndex((status) => status === FAILED || status === FLAKY);
    return statuses.slice(0, failedAt < 0 ? undefined : failedAt).filter((status) => status === PASSED).length;
  };
}

export const rerunFailures = defineOperation({
  tool: 'rerun_failures',
  command: 'rerun',
  toolset: 'suites',
  title: 'Rerun failures to prove verdicts',
  description:
    'Rerun only the failed tests until the evidence decides each verdict. After an edit, confirms the fix: a flake needs many passes.',
  effect: 'run',
  input: () =>
    z.strictObject({
      testName: common.testName.optional().describe("A test's id or part of its name. Default: all failures"),
      suite: common.suite,
      run: common.run,
      confirmFix: z.boolean().optional().describe('Check a fix that git cannot see'),
      maxRuns: z.int().min(1).max(1000).optional().describe(`Most reruns (default ${DEFAULT_MOST_RERUNS})`),
    }),
  positionals: ['testName'],
  example: 'rerun --suite web',
  needs: SUBJECT_NEEDS,
  list: 'failures',
  async run({ confirmFix = false, maxRuns = DEFAULT_MOST_RERUNS, ...selection }, deps, call) {
    const { triage, failures } = await subjectOf(selection, deps, call);
    const { run } = triage;
    if (failures.length === 0) {
      return {
        summary: `There is no failed test to rerun. ${runSentence(runSubject(run), run)}`,
        run: refOf(run),
        reruns: 0,
        failures: [],
      };
    }

    const { suite, profile } = await howToRun(run, deps);
    const code = await deps.suites.codeState(suite);
    const edited =
      code !== undefined &&
      run.commit !== undefined &&
      !(sameCommit(code.commit, run.commit) && code.dirty === run.dirty);
    const confirming = confirmFix || edited;
    if (!confirming && (!code || !run.commit))
      call.note(
        `The code of ${runLabel(run)} is unknown, so it was taken to be unchanged. After an edit, pass ${call.origin === 'cli' ? '--confirm-fix' : 'confirmFix'}.`,
      );
    if (edited)
      call.note(
        `The code has changed since ${runLabel(run)}, so a pass is a fix, not a flake. To prove that run's verdicts, rerun on ${shortCommit(run.commit!)} as it was.`,
      );
    if (run.environment !== undefined && profile === undefined)
      call.note(
        `The run was on "${run.environment}" and these reruns are not, so they leave its verdicts as they are. A profile of that name would count.`,
      );

    const flakes = new Map(
      (await deps.analyst.flaky({ suite: run.suite, run: run.id })).map((flake) => [flake.id, flake]),
    );
    const before = new Map(failures.map((failure) => [failure.id, failure]));
    const tallies = (await deps.store.results(run.id, { ids: [...before.keys()] })).map((test): Tally => ({
      test,
      known: [before.get(test.id)!.fingerprint, ...(flakes.get(test.id)?.fingerprints ?? [])],
      statuses: [],
      withFile: false,
    }));

    const earlier = confirming ? await earlierPasses(run, code, deps) : () => 0;
    const passes = (tally: Tally): number => earlier(tally.test.id) + passesOf(tally);
    const needed = ({ test: { id } }: Tally): number =>
      before.get(id)!.verdict === 'flaky' ? (flakes.get(id)?.passesToConfirmFix ?? 1) : 1;
    const hasFailed = (tally: Tally): boolean => passesOf(tally) < tally.statuses.length;
    let judged = before;
    const reruns = await rerunInRounds(tallies, {
      suites: deps.suites,
      suite,
      options: { profile, rerunOf: confirming ? undefined : run.id },
      most: maxRuns,
      call,
      async undecided(pending) {
        if (confirming) return pending.filter((tally) => !hasFailed(tally) && passes(tally) < needed(tally));
        judged = new Map((await deps.analyst.triage(run)).failures.map((failure) => [failure.id, failure]));
        const counts = run.environment === profile;
        return pending.filter(
          ({ test, statuses }) =>
            counts && statuses.every((status) => status === 'failed') && needsRerun(judged.get(test.id)!),
        );
      },
    });

    function findingOf(tally: Tally): Finding {
      if (tally.statuses.length === 0) return 'not executed';
      if (!confirming) return judged.get(tally.test.id)!.verdict;
      return hasFailed(tally) ? 'still failing' : passes(tally) >= needed(tally) ? 'fixed' : 'not yet confirmed';
    }

    const order = Object.keys(TONES);
    const results = tallies
      .map((tally) => {
        const { id, verdict, confidence, evidence } = judged.get(tally.test.id)!;
        return {
          id,
          finding: findingOf(tally),
          verdict,
          confidence,
          executed: tally.statuses.length,
          passes: passes(tally),
          passesNeeded: confirming ? needed(tally) : undefined,
          strip: stripOf(tally.statuses),
          why: tally.missed ?? (confirming ? undefined : evidence.join(' ')),
          newError: tally.newError,
          withFile: tally.withFile || undefined,
        };
      })
      .sort((a, b) => order.indexOf(a.finding) - order.indexOf(b.finding));
    const tally = order.flatMap((finding) => {
      const count = results.filter((result) => result.finding === finding).length;
      if (count === 0) return [];
      return finding === 'regression' || finding === 'outage' ? plural(count, finding) : `${count} ${finding}`;
    });
    if (results.some(({ finding }) => finding === 'not yet confirmed'))
      call.note('Call again to go on: passes on the same code add up.');
    return {
      summary: `${call.signal.aborted ? 'Cancelled. ' : ''}${plural(failures.length, 'failure')} of ${runLabel(run)}, after ${plural(reruns.length, 'rerun')} on ${edited ? 'changed' : 'the same'} code: ${tally.join(', ')}.`,
      run: refOf(run),
      reruns: reruns.length,
      failures: results,
    };
  },
  render: ({ failures }) =>
    failures.flatMap((test) => [
      heading(
        toned(TONES[test.finding], test.finding.toUpperCase()),
        toned('muted', test.finding === test.verdict ? ` (${percent(test.confidence)}) ` : ' '),
        test.id,
      ),
      fields({
        Reruns:
          test.executed > 0
            ? [
                { strip: test.strip },
                ` ${test.passes} passed${test.passesNeeded ? ` of the ${test.passesNeeded} that confirm a fix` : ` of ${test.executed}`}`,
              ]
            : undefined,
        Why: test.why,
        'New error': test.newError,
        Note: test.withFile && 'Alone it did not run as it had, so it was rerun with the rest of its file.',
      }),
    ]),
});
