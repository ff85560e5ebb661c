import { join } from 'node:path';
import type { TestResult } from '../../../../domain/test-case.js';
import { literalPattern } from '../../../../domain/text.js';
import type { Driver } from '../driver.js';
import { collectEvents } from '../events.js';
import { ownValues, withoutFailFast } from '../own-options.js';
import { namePattern, option, pathArgument, pathPattern, selectedFiles, selectionPattern } from '../patterns.js';

const GREP = '--grep|-g';

/** `--grep` sees the project, the file and the titles, each followed by its tags. */
function wholeTitle({ project, classname, name }: TestResult): string {
  return String.raw`(?:@\S+\s+)*${namePattern([project, classname, name].filter(Boolean).join(' › ')).replaceAll('\\/', '[\\\\/]')}\s*(?:\s@\S+)*`;
}

export const playwright: Driver = {
  selectByHand: ({ classname, name, project }) => [
    `--grep=${literalPattern(name.split(' › ').at(-1)!)}`,
    ...pathArgument(classname),
    ...option('--project', project),
  ],

  async run({ request, command, dir, plugins, launch }) {
    const own = ownValues(command, GREP).map((pattern) => pattern.replace(/^\/(.*)\/[gi]*$/, '$1'));
    const pattern = selectionPattern(request, wholeTitle, own);
    const launched = await launch({
      args: [
        // Playwright empties this folder at the start, so a shared one would lose the last run's attachments.
        `--output=${join(dir, 'attachments')}`,
        '--pass-with-no-tests',
        '--max-failures=0',
        // Between slashes, the pattern tells upper case from lower.
        ...option('--grep', pattern && (request.tests ? `/${pattern}/` : pattern)),
        ...(selectedFiles(request, ({ classname }) => classname) ?? []).map(pathPattern),
      ],
      // This reporter joins the project's own, where --reporter would replace them.
      env: { PW_TEST_REPORTER: join(plugins, 'playwright.cjs'), PLAYWRIGHT_HTML_OPEN: 'never' },
      replaces: ['--output', ...(pattern ? [GREP] : [])],
      rewrite: withoutFailFast,
    });
    return collectEvents('Playwright', request.cwd, launched);
  },
};
