import type { Cause, Cluster, Judgement, Suspect } from '../analysis/findings.js';
import { headline } from '../analysis/signature.js';
import { refOf, runLabel, type RunRef, type TestRun } from '../run.js';
import type { Status, TestError, TestResult } from '../test-case.js';
import { firstLine, percent, plural, shortCommit, tail } from '../text.js';
import { expectationIn } from './expectation.js';
import { bullets, code, codeBlock, facts, link, paragraph, section } from './prose.js';
import type { Block, Prose, Span } from './prose.js';

/** What history knows about one cause in one run. */
export interface Evidence {
  readonly run: TestRun;
  readonly cause: Cause;
  /** The test that was asked about, else the cause's first. */
  readonly test: TestResult & { readonly error: TestError };
  /** The test's results in the full runs of the same branch and environment up to this one, oldest first. */
  readonly history: readonly { readonly run: RunRef; readonly status: Status }[];
  readonly reproduce?: string;
  /** The likeliest first. */
  readonly commits?: readonly Suspect[];
  /** For an undecided cause: how all of history, later runs included, sees it. */
  readonly cluster?: Cluster;
}

const SHOWN = { tests: 30, commits: 10, stretches: 8, output: 2_000 };
const STATUS_WORD: Readonly<Record<Status, string>> = {
  passed: 'passed',
  failed: 'failed',
  flaky: 'passed on a retry',
  skipped: 'skipped',
};

export function titleOf({
  cause,
  test,
}: {
  cause: Pick<Cause, 'tests'>;
  test: Pick<Evidence['test'], 'name' | 'error'>;
}): string {
  const others = cause.tests.length - 1;
  return `${test.name}${others > 0 ? ` and ${plural(others, 'more test')} fail` : ' fails'}: ${headline(test.error)}`;
}

export function mayBeDefect({ verdict }: Judgement): boolean {
  return verdict !== 'flaky' && verdict !== 'outage';
}

export function verdictWords({ verdict, confidence, leaning }: Judgement): string {
  const chance = percent(confidence);
  return verdict === 'undecided' && leaning ? `undecided (leaning ${leaning}, ${chance})` : `${verdict} (${chance})`;
}

function runSpans(run: RunRef): Span[] {
  return [link(runLabel(run), run.url), `, ${run.startedAt.slice(0, 16).replace('T', ' ')} UTC`];
}

function limited<T>(items: readonly T[], most: number, spansOf: (item: T) => Span[]): Block {
  const more = items.length > most ? [[`and ${items.length - most} more`]] : [];
  return bullets([...items.slice(0, most).map(spansOf), ...more]);
}

export function overview({ run, cause, commits }: Evidence): Block {
  const { firstBad, lastGood } = cause;
  const only = commits?.length === 1 ? commits[0] : undefined;
  const commit = only?.sha ?? (lastGood?.commit !== firstBad.commit && lastGood ? firstBad.commit : undefined);
  return facts({
    Verdict: [verdictWords(cause)],
    'Seen in': runSpans(refOf(run)),
    Suite: [[run.suite, run.branch && `branch ${run.branch}`, run.environment].filter(Boolean).join(', ')],
    'First bad build': runSpans(firstBad),
    'Last good build': lastGood ? runSpans(lastGood) : ['none on record'],
    [only && cause.verdict === 'regression' ? 'First bad commit' : 'First commit seen failing']: commit && [
      code(commit),
    ],
  });
}

export function whatFailed({ cause, test, reproduce }: Evidence): Prose {
  const { type, message, stack = '' } = test.error;
  const expectation = expectationIn(message) ?? expectationIn(stack);
  const stated = [type && !message.includes(type) ? type : '', message].filter(Boolean).join(': ');
  const repeatsMessage = stack !== '' && stack.includes(message.trim());
  const files = (test.attachments ?? []).map(({ name }) => firstLine(name));
  return [
    ...section(
      `Affected tests (${cause.tests.length})`,
      limited([test.id, ...cause.tests.filter((id) => id !== test.id)], SHOWN.tests, (id) => [code(id)]),
    ),
    ...section(
      'Expected and actual',
      facts({
        Expected: [expectation ? code(expectation.expected) : 'the test passes'],
        Actual: [code(expectation?.actual ?? headline(test.error))],
        Attempts: test.attempts && [test.attempts.map(({ status }) => status).join(', ')],
        'The report also holds': files.length > 0 && [[...new Set(files)].slice(0, 10).join(', ')],
      }),
    ),
    ...section('Error', codeBlock(repeatsMessage ? stack : `${stated}\n${stack}`.trim())),
    ...section('Output', test.output && codeBlock(tail(test.output, SHOWN.output))),
    ...section('To reproduce', reproduce && codeBlock(reproduce)),
  ];
}

export function suspects({ commits = [] }: Evidence): Prose {
  const spansOf = ({ sha, subject, author, touches }: Suspect): Span[] => [
    code(shortCommit(sha)),
    ` ${subject} (${author})${touches.length > 0 ? `; changes ${touches.slice(0, 3).join(', ')}, seen in the stack` : ''}`,
  ];
  return section('Suspect commits', limited(commits, SHOWN.commits, spansOf));
}

/** Runs in a row with the same result make one line. */
export function timeline({ history }: Evidence): Block {
  const stretches: { status: Status; runs: RunRef[] }[] = [];
  for (const { run, status } of history) {
    if (stretches.at(-1)?.status === status) stretches.at(-1)!.runs.push(run);
    else stretches.push({ status, runs: [run] });
  }
  const failures = history.filter(({ status }) => status === 'failed' || status === 'flaky').length;
  const lines = stretches
    .slice(-SHOWN.stretches)
    .map(({ status, runs }): Span[] =>
      runs.length === 1
        ? [`${STATUS_WORD[status]} in `, ...runSpans(runs[0]!)]
        : [
            `${STATUS_WORD[status]} ${runs.length} times, from `,
            ...runSpans(runs[0]!),
            ' to ',
            ...runSpans(runs.at(-1)!),
          ],
    );
  const total = `The test failed in ${failures} of its last ${plural(history.length, 'run')}.`;
  return bullets(history.length > 0 ? [[total], ...lines] : []);
}

export function reasons({ cause, cluster }: Evidence): Block {
  const hindsight =
    cluster && cluster.kind !== 'one-off' ? [`Across all runs, its cluster is of the kind "${cluster.kind}".`] : [];
  return bullets([...cause.evidence, ...hindsight].map((sentence) => [sentence]));
}

export function bugBody(evidence: Evidence): Prose {
  return [
    overview(evidence),
    ...whatFailed(evidence),
    ...suspects(evidence),
    ...section('History', timeline(evidence)),
    ...section('Why this verdict', reasons(evidence)),
  ];
}

export function recurrenceOf({ run, cause, test }: Evidence): Prose {
  const where = [run.branch && ` on ${run.branch}`, run.environment && ` in ${run.environment}`].filter(Boolean);
  return [
    paragraph('Also seen in ', ...runSpans(refOf(run)), `${where.join('')}. Verdict: ${verdictWords(cause)}.`),
    limited(cause.tests, SHOWN.tests, (id) => [code(id)]),
    codeBlock(headline(test.error)),
  ];
}
