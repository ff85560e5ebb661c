import { join } from 'node:path';
import { literalPattern } from '../../../../domain/text.js';
import type { Driver } from '../driver.js';
import { collectEvents } from '../events.js';
import { ownValues, withoutFailFast } from '../own-options.js';
import { NAME_PATTERN, namePattern, option, pathArgument, selectedFiles, selectionPattern } from '../patterns.js';

export const vitest: Driver = {
  selectByHand: ({ name, file, classname }) => [
    `--testNamePattern=${literalPattern(name.split(' > ').at(-1)!)}`,
    ...pathArgument(file ?? classname),
  ],

  async run({ request, command, plugins, launch }) {
    const pattern = selectionPattern(request, ({ name }) => namePattern(name), ownValues(command, NAME_PATTERN));
    const ownReporters = ownValues(command, '--reporter').length > 0;
    const launched = await launch({
      args: [
        '--run',
        '--passWithNoTests',
        '--includeTaskLocation',
        '--bail=0',
        ...(ownReporters ? [] : ['--reporter=default']),
        `--reporter=${join(plugins, 'vitest.cjs')}`,
        ...option('--testNamePattern', pattern),
        ...(selectedFiles(request, ({ file, classname }) => file ?? classname) ?? []).flatMap(pathArgument),
      ],
      replaces: pattern ? [NAME_PATTERN] : [],
      // Vitest refuses an option that is given twice.
      rewrite: (step) =>
        withoutFailFast(step).replace(
          /\s(?:--run|--passWithNoTests|--includeTaskLocation|--watch|-w)(?:=\w+)?(?=\s|$)/g,
          '',
        ),
      selection: { ownReporters },
    });
    return collectEvents('Vitest', request.cwd, launched);
  },
};
