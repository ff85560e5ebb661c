import { resolve } from 'node:path';
import { WhyredError } from '../../../domain/errors.js';
import type { Suite } from '../../../domain/suite.js';
import type { TestResult } from '../../../domain/test-case.js';
import { literalPattern, plural } from '../../../domain/text.js';
import type { ReportFile } from '../../../ports/report-reader.js';
import type { TestSelection } from '../../../ports/suite-runner.js';
import type { Driver } from './driver.js';
import { readReports } from './reports.js';

const OPTION_LIKE = /^\s*[-@]/;

/** Any command that writes a report. Its path is the user's, so what was there before the run must be told apart. */
export const plainCommand: Driver = {
  command: (suite) => suite.command!,
  leaves: ({ junitReport }) => (junitReport ? [junitReport] : []),
  selectByHand: (test, suite) => selection(suite, { tests: [test] }),

  async run({ suite, request, reader, work, launch }) {
    const { junitReport } = suite;
    const find = async (): Promise<readonly ReportFile[]> =>
      junitReport ? reader.find(resolve(request.cwd, junitReport)) : [];
    const stamp = ({ path, size, modifiedAt }: ReportFile): string => `${modifiedAt} ${size} ${path}`;

    const args = selection(suite, request);
    const before = new Set((await find()).map(stamp));
    const result = await launch({ args });
    const found = await find();
    const fresh = found.filter((file) => !before.has(stamp(file)));
    const stale = found.length - fresh.length;
    if (stale > 0 && fresh.length > 0) work.note(`Ignored ${plural(stale, 'report file')} left by an earlier run.`);
    const missing = !junitReport
      ? 'has no "junitReport" to say where its report is'
      : `wrote no report at ${junitReport}${stale > 0 ? ' (the old one there is stale and was ignored)' : ''}`;
    return { ...result, missing, reports: await readReports(reader, fresh) };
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
  const method = ({ name }: TestResult): string => name.replace(/[^\p{L}\p{N}_].*/su, '');
  if (flag === '-k') return anyOf(' or ', method);
  if (flag === '-Dtest=') return anyOf(',', (test) => `${test.classname}#${method(test)}`);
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
