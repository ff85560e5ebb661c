import * as z from 'zod';
import type { Cause, JudgedFailure, Triage, Verdict } from '../../../domain/analysis/findings.js';
import { refOf, type TestRun } from '../../../domain/run.js';
import { clip, grouped, percent, plural, someOf } from '../../../domain/text.js';
import { BUG_LEDGER } from '../../../ports/bug-ledger.js';
import { common } from '../../arguments.js';
import { fields, heading, list, toned, type Tone } from '../../doc.js';
import { defineOperation, type Call } from '../../operation.js';
import { HISTORY_READER } from '../history-reader.js';
import { runSentence, runSubject, viewOf } from '../runs/run-view.js';
import { ANALYST } from './analyst.js';
import { briefRef, bugFinder, bugLine, namesOf, type BriefRef, type KnownBug } from './presenting.js';

const TONES: Record<Verdict, Tone> = { regression: 'bad', undecided: 'warn', outage: 'warn', flaky: 'info' };

const TALLY: Record<Verdict, string> = {
  regression: 'regressed',
  undecided: 'undecided',
  outage: 'in an outage',
  flaky: 'flaky',
};

export const triage = defineOperation({
  tool: 'triage',
  command: 'triage',
  toolset: 'history',
  title: 'Say why the build is red',
  description:
    'Start here. Groups the failures of a run (default: the latest of each suite) by cause, and calls each a regression, flaky, outage or undecided, with evidence and the next step.',
  effect: 'fetch',
  input: () => z.strictObject({ run: common.run, suite: common.suite, branch: common.branch, last_n: common.last_n }),
  positionals: ['run'],
  example: 'triage --suite web',
  needs: { reader: HISTORY_READER, analyst: ANALYST, ledger: BUG_LEDGER },
  list: 'causes',

  async run(input, { reader, analyst, ledger }, call) {
    await reader.refresh(call, { remote: true, foresee: analyst.foresee });
    const triages: Triage[] = [];
    for (const run of await reader.selectRuns(input)) triages.push(await analyst.triage(run, input));
    triages.sort((a, b) => Number(a.run.outcome === 'passed') - Number(b.run.outcome === 'passed'));
    const bugOf = await bugFinder(ledger);
    const failures = triages.flatMap((one) => one.failures);
    const count = (verdict: Verdict): number => failures.filter((failure) => failure.verdict === verdict).length;
    const suiteOf = ({ suite }: TestRun): string | undefined => (triages.length > 1 ? suite : undefined);
    const urgency = Object.keys(TONES);
    const next: Partial<Record<Verdict, string>> = {};
    for (const { causes, failures } of triages) {
      for (const cause of causes) next[cause.verdict] ??= nextStep(cause, failures, call);
    }
    return {
      summary: summaryOf(triages),
      outcome: triages[0]!.run.outcome,
      counts: {
        regression: count('regression'),
        undecided: count('undecided'),
        outage: count('outage'),
        flaky: count('flaky'),
      },
      next,
      problems: triages.flatMap(({ run }) =>
        viewOf(run, []).problems.map((problem) => ({
          suite: suiteOf(run),
          ...problem,
          message: clip(problem.message, 400),
        })),
      ),
      causes: triages
        .flatMap(({ run, causes }) =>
          causes.map((cause) => ({ suite: suiteOf(run), ...causeView(cause, bugOf(cause.fingerprints)) })),
        )
        .sort((a, b) => urgency.indexOf(a.verdict) - urgency.indexOf(b.verdict)),
      failures: triages.flatMap(({ run, failures }) =>
        failures.map(({ id, verdict, confidence, leaning, cause, evidence }) => ({
          id,
          suite: suiteOf(run),
          verdict,
          confidence,
          leaning,
          cause,
          // A model's reply is short, and the cause tells it the same.
          evidence: call.origin === 'cli' ? evidence : undefined,
        })),
      ),
      runs: triages.map(({ run }) => ({ ...refOf(run), outcome: run.outcome, totals: run.totals })),
    };
  },

  render: ({ problems, causes, next }) => [
    heading('Problems outside any test'),
    list(problems.map(({ suite, kind, message }) => [toned('bad', `${suite ? `${suite} ` : ''}${kind}: `), message])),
    ...causes.flatMap((cause) => [
      heading(
        toned(TONES[cause.verdict], cause.verdict.toUpperCase()),
        toned('muted', ` (${cause.leaning ? `leans ${cause.leaning}, ` : ''}${percent(cause.confidence)}) `),
        cause.title,
      ),
      fields({
        Suite: cause.suite,
        [cause.testCount > 1 ? `${cause.testCount} tests` : 'Test']: namesOf(cause.tests, cause.testCount),
        Why: cause.evidence.join(' '),
        Bug: cause.bug && bugLine(cause.bug),
        Cause: toned('muted', cause.id),
      }),
    ]),
    heading('Next'),
    list(Object.keys(TONES).flatMap((verdict) => next[verdict as Verdict] ?? [])),
  ],

  tone: ({ outcome, counts }) => (outcome !== 'passed' ? 'bad' : counts.flaky + counts.outage > 0 ? 'warn' : 'good'),
});

interface CauseView extends Omit<Cause, 'fingerprints' | 'error' | 'firstBad' | 'lastGood' | 'failedRuns'> {
  readonly testCount: number;
  readonly firstBad?: BriefRef;
  readonly lastGood?: BriefRef;
  readonly bug?: KnownBug;
}

function causeView(cause: Cause, bug: KnownBug | undefined): CauseView {
  const { id, verdict, confidence, leaning, title, tests, evidence, firstBad, lastGood } = cause;
  const lasting = verdict !== 'flaky';
  return {
    id,
    verdict,
    confidence,
    leaning,
    title,
    testCount: tests.length,
    tests,
    firstBad: lasting ? briefRef(firstBad) : undefined,
    lastGood: lasting && lastGood ? briefRef(lastGood) : undefined,
    evidence,
    bug,
  };
}

/** What to do about the causes with this one's verdict. */
function nextStep({ verdict, firstBad, lastGood }: Cause, failures: readonly JudgedFailure[], call: Call): string {
  const [rerun, bisect] = [call.nameOf('rerun_failures'), call.nameOf('find_culprit')];
  if (verdict === 'outage') return `Outage: check the service or machine, then confirm with ${rerun}.`;
  if (verdict === 'flaky') return `Flaky: ${call.nameOf('find_flaky_tests')} suggests fixes.`;
  if (verdict === 'undecided') {
    const most = failures.reduce((n, one) => (one.verdict === verdict ? Math.max(n, one.rerunsToSettle) : n), 0);
    return most > 0
      ? `Undecided: settle it with ${rerun}. One pass on the same code clears it; ${plural(most, 'failure')} in a row would rule out a flake.`
      : `Undecided: try ${rerun}. If it still fails, ${bisect} shows whether older commits now fail too.`;
  }
  const hasRange = lastGood?.commit && firstBad.commit && lastGood.commit !== firstBad.commit;
  const first = hasRange
    ? `${call.nameOf('detect_regressions')}${firstBad.branch === lastGood.branch ? '' : ' for this branch'} ranks the suspect commits and ${bisect} proves one`
    : `${call.nameOf('get_failure_details')} shows the whole error`;
  return `Regression: ${first}; ${call.nameOf('create_jira_bug')} files the bug.`;
}

function summaryOf(triages: readonly Triage[]): string {
  const green = triages.filter(({ run, failures }) => run.outcome === 'passed' && failures.length === 0);
  if (triages.length === 1 || green.length < 2) return triages.map(sentenceOf).join(' ');
  const others = triages.filter((one) => !green.includes(one)).map(sentenceOf);
  return [
    ...others,
    `Passed: ${someOf(
      green.map(({ run }) => run.suite),
      5,
    )}.`,
  ].join(' ');
}

function sentenceOf({ run, causes, failures }: Triage): string {
  const tally = Object.entries(TALLY).flatMap(([verdict, words]) => {
    const count = failures.filter((failure) => failure.verdict === verdict).length;
    return count === 0 ? [] : `${grouped(count)} ${words}`;
  });
  const judged = causes.length > 0 ? ` Verdicts: ${tally.join(', ')}, from ${plural(causes.length, 'cause')}.` : '';
  return `${runSentence(runSubject(run), run)}${judged}`;
}
