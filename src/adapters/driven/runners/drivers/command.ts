import { WhyredError } from '../../../../domain/errors.js';
import type { Suite } from '../../../../domain/suite.js';
import type { TestResult } from '../../../../domain/test-case.js';
import { literalPattern, plural } from '../../../../domain/text.js';
import type { TestSelection } from '../../../../ports/suite-runner.js';
import type { Driver } from '../driver.js';
import { watchReports } from '../reports.js';
import { functionName } from '../patterns.js';

const OPTION_LIKE = /^\s*[-@]/;

/** Any command that writes a report. Its path is the user's, so what was there before the run must be told apart. */
export const plainCommand: Driver = {
  leaves: ({ junitReport }) => (junitReport ? [junitReport] : []),
  selectByHand: (test, suite) => selection(suite, { tests: [test] }),

  async run(session) {
    const { suite, request, work, launch } = session;
    const args = selection(suite, request);
    const written = await watchReports(session, suite.junitReport);
    const result = await launch({ args });
    const { reports, stale } = await written();
    if (stale > 0 && reports.length > 0) work.note(`Ignored ${plural(stale, 'report file')} left by an earlier run.`);
    const missing = !suite.junitReport
      ? 'the suite has no "junitReport" to say where its report is'
      : `wrote no report at ${suite.junitReport}${stale > 0 ? ' (the old one there is stale and was ignored)' : ''}`;
    return { ...result, missing, reports };
  },
};

function selection({ name, grepFlag }: Suite, { filter, tests }: TestSelection): string[] {
  if (filter !== undefined && !grepFlag) {
    throw new WhyredError(
      'input',
      `Suite "${name}" takes no filter.`,
      'Give it a "grepFlag" in the config, such as "--grep".',
    );
  }
  if (filter !== undefined && OPTION_LIKE.test(filter)) {
    throw new WhyredError(
      'input',
      'A filter cannot start with "-" or "@", because the command could take it for an option.',
      'Leave that character out.',
    );
  }
  const words = grepFlag?.trim().split(/\s+/) ?? [];
  const flag = words.pop();
  const value = flag && (filter ?? (tests && filterFor(flag, tests)));
  if (!value || OPTION_LIKE.test(value)) return [];
  return flag.endsWith('=') ? [...words, flag + value] : [...words, flag, value];
}

/** The filter that takes in these tests, in the language of the flag. None means that the whole suite runs. */
function filterFor(flag: string, tests: readonly TestResult[]): string | undefined {
  const anyOf = (separator: string, term: (test: TestResult) => string): string =>
    [...new Set(tests.map(term))].join(separator);
  if (flag === '-k') return anyOf(' or ', functionName);
  if (flag === '-Dtest=') return anyOf(',', (test) => `${test.classname}#${functionName(test)}`);
  // Reports and filters join a test's titles differently, so only the last title is safe to ask for.
  const title = ({ name }: TestResult): string =>
    name
      .split(/ [›>] /)
      .at(-1)!
      .trim();
  if (/grep|pattern|^-[gt]$|^-run=?$/i.test(flag) && !/fgrep/.test(flag)) {
    return anyOf('|', (test) => literalPattern(title(test)));
  }
  return tests.length === 1 ? title(tests[0]!) : undefined;
}
