import * as z from 'zod';
import type { Cause, Triage, Verdict } from '../../../domain/analysis/findings.js';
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
  input: z.strictObject({ run: common.run, suite: common.suite, branch: common.branch, last_n: common.last_n }),
  positionals: ['run'],
  example: 'triage --suite web',
  needs: { reader: HISTORY_READER, analyst: ANALYST, ledger: BUG_LEDGER },
  list: 'causes',

  async run(input, { reader, analyst, ledger }, call) {
    await reader.refresh(call, { remote: true });
    const triages: Triage[] = [];
    for (const run of await reader.selectRuns(input)) triages.push(await analyst.triage(run, input));
    triages.sort((a, b) => Number(a.run.outcome === 'passed') - Number(b.run.outcome === 'passed'));
    const bugOf = await bugFinder(ledger);
    const failures = triages.flatMap((one) => one.failures);
    const count = (verdict: Verdict): number => failures.filter((failure) => failure.verdict === verdict).length;
    const suiteOf = ({ suite }: TestRun): string | undefined => (triages.length > 1 ? suite : undefined);
    const urgency = Object.keys(TONES);
    return {
      summary: summaryOf(triages),
      outcome: triages[0]!.run.outcome,
      counts: {
        regression: count('regression'),
        undecided: count('undecided'),
        outage: count('outage'),
        flaky: count('flaky'),
      },
      problems: triages.flatMap(({ run }) =>
        viewOf(run, []).problems.map((problem) => ({
          suite: suiteOf(run),
          ...problem,
          message: clip(problem.message, 400),
        })),
      ),
      causes: triages
        .flatMap(({ run, causes }) =>
          causes.map((cause) => ({ suite: suiteOf(run), ...causeView(cause, bugOf(cause.fingerprints), call) })),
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

  render: ({ problems, causes }) => [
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
        Next: cause.next,
        Cause: toned('muted', cause.id),
      }),
    ]),
  ],

  tone: ({ outcome, counts }) => (outcome !== 'passed' ? 'bad' : counts.flaky + counts.outage > 0 ? 'warn' : 'good'),
});

interface CauseView extends Omit<Cause, 'fingerprints' | 'error' | 'firstBad' | 'lastGood' | 'failedRuns'> {
  readonly testCount: number;
  readonly firstBad?: BriefRef;
  readonly lastGood?: BriefRef;
  readonly bug?: KnownBug;
  readonly next: string;
}

function causeView(cause: Cause, bug: KnownBug | undefined, call: Call): CauseView {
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
    next: nextStep(cause, bug, call),
  };
}

function nextStep({ verdict, firstBad, lastGood }: Cause, bug: KnownBug | undefined, call: Call): string {
  const rerun = call.nameOf('rerun_failures');
  if (verdict === 'undecided') return `Settle it with ${rerun}.`;
  if (verdict === 'outage') return `Check the service or machine, then confirm with ${rerun}.`;
  if (verdict === 'flaky') return `${call.nameOf('find_flaky_tests')} suggests a fix.`;
  const file = bug ? '' : `; file it with ${call.nameOf('create_jira_bug')}`;
  if (lastGood?.commit && firstBad.commit && lastGood.commit !== firstBad.commit) {
    return `${call.nameOf('detect_regressions')} ranks the commits and ${call.nameOf('find_culprit')} proves one${file}.`;
  }
  return `Read the error with ${call.nameOf('get_failure_details')}${file}.`;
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
    return count === 0 ? [] : `${count.toLocaleString('en-US')} ${words}`;
  });
  const judged = causes.length > 0 ? ` ${plural(causes.length, 'cause')}: ${tally.join(', ')}.` : '';
  return `${runSentence(runSubject(run), run)}${judged}`;
}
