import { randomBytes } from 'node:crypto';
import { readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { WhyredError } from '../../../../domain/errors.js';
import type { Report } from '../../../../domain/report.js';
import type { TestResult } from '../../../../domain/test-case.js';
import type { TestSelection } from '../../../../ports/suite-runner.js';
import type { Driver } from '../driver.js';
import { functionName, option } from '../patterns.js';
import { watchReports } from '../reports.js';

const REPORT_FOLDERS = '**/target/{surefire,failsafe}-reports';
const JAVA_NAME = /^[\p{L}\p{N}_$.]+$/u;

/** A name that is no method's, such as a display name, runs its whole class. */
function methodOf(test: TestResult): string {
  const method = functionName(test);
  return method && /^(?:$|[([{])/.test(test.name.slice(method.length)) ? `${test.classname}#${method}` : test.classname;
}

function testsOption({ filter, tests, filesOf }: TestSelection): string | undefined {
  if (filter === undefined) {
    const chosen = tests ?? filesOf;
    if (!chosen?.every(({ classname }) => JAVA_NAME.test(classname))) return undefined;
    return [...new Set(chosen.map((test) => (tests ? methodOf(test) : `${test.classname.replace(/\$.*/, '')}*`)))].join(
      ',',
    );
  }
  const parts = filter.split(/#|::/);
  if (parts.length > 2 || !parts.every((part) => JAVA_NAME.test(part))) {
    throw new WhyredError(
      'input',
      'Maven selects by Java names, and none can hold this filter.',
      'Give part of a class or method name, or Class#method.',
    );
  }
  const inClass = `**/*${parts[0]!.replaceAll('.', '/')}*`;
  return parts[1] ? `${inClass}#*${parts[1]}*` : `${inClass},*#*${filter}*`;
}

/** Surefire cannot be sent to another folder, so its reports get a suffix and are removed once read. */
export const maven: Driver = {
  leaves: ({ junitReport }) => [junitReport ?? `${REPORT_FOLDERS}/**/*.xml`],
  selectByHand: (test) => option('-Dtest', testsOption({ tests: [test] })),

  async run(session) {
    const { suite, request, launch } = session;
    const suffix = `whyred${randomBytes(4).toString('hex')}`;
    const selected = option('-Dtest', testsOption(request));
    const written = await watchReports(session, suite.junitReport ?? `${REPORT_FOLDERS}/TEST-*.xml`);
    const result = await launch({
      args: [
        '--batch-mode',
        '--fail-at-end',
        `-Dsurefire.reportNameSuffix=${suffix}`,
        '-Dsurefire.failIfNoSpecifiedTests=false',
        '-DfailIfNoTests=false',
        ...selected,
      ],
      countIn: classEnded,
    });
    const { reports } = await written();
    for (const folder of new Set(reports.map(({ file }) => dirname(file)))) {
      for (const name of await readdir(folder))
        if (name.includes(suffix)) await rm(join(folder, name), { force: true });
    }
    const plain = (text: string): string => text.replace(`(${suffix})`, '');
    const named = reports.map((report): Report => ({
      ...report,
      cases: report.cases.map((test) => ({ ...test, classname: plain(test.classname), group: plain(test.group) })),
    }));
    // Surefire writes nothing when no test matches.
    const nothing: Report[] =
      selected.length > 0 && /BUILD SUCCESS/.test(result.output)
        ? [{ file: 'Maven', format: 'junit', cases: [], problems: [], metadata: {} }]
        : [];
    return { ...result, reports: named.length > 0 ? named : nothing, missing: 'wrote no Surefire report' };
  },
};

function classEnded(output: string): number {
  const counts = [...output.matchAll(/Tests run: (\d+),.{0,80}Time elapsed/g)];
  return counts.reduce((sum, match) => sum + Number(match[1]), 0);
}
