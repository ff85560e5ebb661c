import { realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { TestCase, TestResult } from '../../../../domain/test-case.js';
import { literalPattern } from '../../../../domain/text.js';
import { testCase } from '../../formats/cases.js';
import type { Driver } from '../driver.js';
import type { Environment } from '../environment.js';
import { ownValues, withoutFailFast } from '../own-options.js';
import {
  NAME_PATTERN,
  namePattern,
  option,
  pathArgument,
  pathPattern,
  selectedFiles,
  selectionPattern,
} from '../patterns.js';
import { reportAt } from '../reports.js';

const titlesOf = ({ selector }: TestCase): string[] | undefined =>
  selector ? (JSON.parse(selector) as string[]) : undefined;

function wholeName(test: TestResult): string {
  const titles = titlesOf(test);
  if (titles) return namePattern(titles.join(' '));
  // A jest-junit template may have left the describe blocks out of the name.
  return `${test.classname === test.name ? '' : String.raw`(?:[^]*\s)?`}${namePattern(test.name)}`;
}

export const jest: Driver = {
  selectByHand: (test) => [
    `--testNamePattern=${literalPattern(titlesOf(test)?.join(' ') ?? test.name)}`,
    ...pathArgument(test.file),
  ],

  async run({ request, command, env, dir, plugins, launch }) {
    const report = join(dir, 'report.json');
    const pattern = selectionPattern(request, wholeName, ownValues(command, NAME_PATTERN));
    const ownReporters = ownValues(command, '--reporters').length > 0;
    const { events, ...result } = await launch({
      args: [
        ...(ownReporters ? [] : ['--reporters=default']),
        `--reporters=${join(plugins, 'jest.cjs')}`,
        '--json',
        `--outputFile=${report}`,
        '--bail=0',
        '--watch=false',
        '--watchAll=false',
        '--testLocationInResults',
        ...option('--testNamePattern', pattern),
        '--passWithNoTests',
        ...(selectedFiles(request) ?? []).map(pathPattern),
      ],
      replaces: ['--outputFile', ...(pattern ? [NAME_PATTERN] : [])],
      rewrite: (step) => withoutFailFast(step).replace(/\s--watch(?:All)?(?:=\w+)?(?=\s|$)/g, ''),
      selection: { ownReporters },
    });
    const rename = junitNaming(events.find(({ naming }) => naming)?.naming ?? {}, env);
    const reports = await reportAt(report, {
      root: realpathSync(request.cwd),
      selectorOf: ({ titles }) => JSON.stringify(titles),
    });
    // Files end in any order, and namesakes are numbered in the order of the report.
    const byFile = (a: TestCase, b: TestCase): number => a.group.localeCompare(b.group, 'en');
    return { ...result, reports: reports.map((each) => ({ ...each, cases: each.cases.map(rename).sort(byFile) })) };
  },
};

/** Names a test as the project's jest-junit templates do, so that it has the id that CI gives it. */
function junitNaming(options: Readonly<Record<string, unknown>>, env: Environment): (test: TestCase) => TestCase {
  const setting = (variable: string, name: string, usual: string): string =>
    env[`JEST_JUNIT_${variable}`] || String(options[name] ?? usual);
  const separator = setting('ANCESTOR_SEPARATOR', 'ancestorSeparator', ' ');
  const classTemplate = setting('CLASSNAME', 'classNameTemplate', '{classname} {title}');
  const titleTemplate = setting('TITLE', 'titleTemplate', '{classname} {title}');
  return (test) => {
    const ancestors = titlesOf(test)!;
    const title = ancestors.pop();
    const values: Environment = {
      title,
      classname: ancestors.join(separator),
      suitename: ancestors[0],
      filepath: test.file,
      filename: basename(test.group),
    };
    const fill = (template: string): string =>
      template.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name]));
    return testCase({ ...test, classname: fill(classTemplate) || 'undefined', name: fill(titleTemplate) });
  };
}
