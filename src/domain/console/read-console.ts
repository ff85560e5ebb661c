import { outcomeOf, type Outcome } from '../outcome.js';
import type { Problem } from '../report.js';
import type { TestCase, Totals } from '../test-case.js';
import { firstLine, plainText } from '../text.js';
import { errorIn, totals as totalsFrom, type ConsoleFailure, type ConsoleRunner } from './console-runner.js';
import { pytest } from './pytest.js';
import { jest, mocha, playwright, vitest } from './script-runners.js';

export interface ConsoleLog {
  /** Several are joined by commas, when one job ran them in turn. */
  readonly framework: string;
  readonly outcome: Outcome;
  /** The runner's own counts. In a log that stops before them, only the failures seen. */
  readonly totals: Totals;
  readonly complete: boolean;
  /** Failed and flaky tests, with the ids that their reports would give. Passes are not listed in most logs. */
  readonly failures: readonly TestCase[];
  readonly problems: readonly Problem[];
}

const RUNNERS: Readonly<Record<string, ConsoleRunner>> = { jest, vitest, mocha, pytest, playwright };
/** Longer lines are data, not a runner's framing. Cutting them bounds the work of every pattern. */
const LONGEST_LINE = 1_000;

/** What CI services and task runners put before each line, outermost first. */
const PREFIXES = [
  // `gh run view --log`, GitHub, Azure, GitLab with its stream mark, Jenkins and TeamCity
  /^(?:[^\t]{1,200}\t[^\t]{1,200}\t)?\ufeff?\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?\]?(?:[ iWE]?:)?(?: \d\d[OE][ +]?|\s|$)/,
  // Docker Compose and BuildKit, Turborepo, pnpm and Maven
  /^(?:[a-z][\w.-]{0,60}[-_]\d{1,3} {1,30}\||#\d{1,3} \d+\.\d+|[@\w/.-]{1,80}[: ](?:test|e2e)[\w:-]{0,30}:|\[INFO\])(?: |$)/,
  /^##\[(?:group|endgroup)\]|^section_(?:start|end):\d+:\S*/,
];

const BAD_EXIT =
  /^(?:##\[error\]|ERROR: |error |npm (?:ERR!|error) | ?ELIFECYCLE ).*(?:exit (?:code|status) [1-9]|Lifecycle script .* failed|Test failed)/;

function linesOf(log: string): string[] {
  // Copying from a browser or pager turns the escape character into a picture of it.
  return log
    .replace(/(?:␛|\^\[)\[[\d;]{0,20}m/g, '')
    .split(log.trimEnd().includes('\n') ? '\n' : '\r')
    .map((raw) => {
      // A carriage return redraws the line.
      const shown = raw.trimEnd();
      const line = plainText(shown.slice(shown.lastIndexOf('\r') + 1).slice(0, 4 * LONGEST_LINE)).slice(
        0,
        LONGEST_LINE,
      );
      return PREFIXES.reduce((rest, prefix) => rest.replace(prefix, ''), line).trimEnd();
    });
}

/** Reads what Jest, Vitest, Mocha, pytest or Playwright printed. Gives nothing for any other text. */
export function readConsole(log: string): ConsoleLog | undefined {
  const lines = linesOf(log);
  const readings = Object.entries(RUNNERS)
    .map(([framework, read]) => ({ framework, ...read(lines) }))
    .filter(({ failures, summaries, unfinished }) => failures.length > 0 || summaries.length > 0 || unfinished);
  if (readings.length === 0) return undefined;

  const counts: Totals[] = [];
  const failures: TestCase[] = [];
  const problems: Problem[] = [];
  for (const reading of readings) {
    const { framework, summaries, unfinished, alsoFailed } = reading;
    const inTests = reading.failures.filter(({ kind }) => kind !== 'outside');
    const outside = reading.failures.filter(({ kind }) => kind === 'outside');
    const seen = inTests.filter(({ kind }) => kind === 'failed').length;
    const counted = sum(summaries).failed;
    const isCut = unfinished || summaries.length === 0;
    counts.push(sum(summaries), totalsFrom(0, isCut ? Math.max(0, seen - counted) : 0, 0));
    for (const each of inTests) failures.push(caseOf(each));
    for (const each of outside) problems.push(problemOf(each));
    if (isCut)
      problems.push({
        kind: 'damaged',
        message: `The log stops before the summary of ${framework}, so the totals are incomplete.`,
      });
    else if (counted === 0 && outside.length === 0 && (alsoFailed || seen > 0)) {
      problems.push({
        kind: 'failed',
        message: `The summary counts no failed test, but the log says: ${alsoFailed?.trim() ?? `${inTests[0]!.name} failed`}`,
      });
    }
  }
  const totals = sum(counts);
  const badExit = outcomeOf(totals, problems) === 'passed' && lines.findLast((line) => BAD_EXIT.test(line));
  if (badExit) problems.push({ kind: 'failed', message: `No test failed, but the log says: ${badExit.trim()}` });
  const framework = readings.map((each) => each.framework).join(', ');
  const complete = !problems.some(({ kind }) => kind === 'damaged');
  return { framework, outcome: outcomeOf(totals, problems), totals, complete, failures, problems };
}

function sum(parts: readonly Totals[]): Totals {
  const of = (key: keyof Totals): number => parts.reduce((count, part) => count + part[key], 0);
  return totalsFrom(of('passed'), of('failed'), of('skipped'), of('flaky'));
}

function caseOf(failure: ConsoleFailure): TestCase {
  const { classname, name, project, file, line, kind } = failure;
  const status = kind === 'flaky' ? kind : 'failed';
  return {
    classname,
    name,
    project,
    group: file,
    file: file || undefined,
    line,
    status,
    durationMs: 0,
    error: errorIn(failure),
  };
}

function problemOf(failure: ConsoleFailure): Problem {
  const error = errorIn(failure);
  const { file, name } = failure;
  return {
    kind: 'failed',
    message: `${file ? `${file}: ` : ''}${name}: ${firstLine(error.message)}`,
    file: file || undefined,
    error,
  };
}
