import { join } from 'node:path';
import type { TestResult } from '../../../../domain/test-case.js';
import { literalPattern } from '../../../../domain/text.js';
import { withoutOptions, type Driver } from '../driver.js';
import { namePattern, option, pathArgument, pathPattern, selectedFiles, selectionPattern } from '../patterns.js';
import { reportAt } from '../reports.js';

/** `--grep` sees the project, the file and the titles, each followed by its tags. */
function wholeTitle({ project, classname, name }: TestResult): string {
  return String.raw`${namePattern([project, classname, name].filter(Boolean).join(' › ')).replaceAll('\\/', '[\\\\/]')}\s*(?:\s@\S+)*`;
}

export const playwright: Driver = {
  selectByHand: ({ classname, name, project }) => [
    `--grep=${literalPattern(name.split(' › ').at(-1)!)}`,
    ...pathArgument(classname),
    ...option('--project', project),
  ],

  async run({ request, dir, plugins, launch }) {
    const report = join(dir, 'report.json');
    const pattern = selectionPattern(request, wholeTitle);
    const result = await launch({
      args: [
        `--reporter=list,json,${join(plugins, 'playwright.cjs')}`,
        `--output=${join(dir, 'attachments')}`,
        '--pass-with-no-tests',
        // Between slashes, the pattern tells upper case from lower.
        ...option('--grep', pattern && `/${pattern}/`),
        ...(selectedFiles(request, ({ classname }) => classname) ?? []).map(pathPattern),
      ],
      env: { PLAYWRIGHT_JSON_OUTPUT_FILE: report, PLAYWRIGHT_JSON_OUTPUT_NAME: report },
      rewrite: withoutOptions('reporter|add-reporter|output'),
    });
    return { ...result, reports: await reportAt(report, { root: request.cwd }) };
  },
};
