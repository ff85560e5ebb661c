import { join } from 'node:path';
import { literalPattern } from '../../../../domain/text.js';
import { withoutOptions, type Driver } from '../driver.js';
import { collectEvents } from '../events.js';
import { namePattern, option, pathArgument, selectedFiles, selectionPattern } from '../patterns.js';

export const vitest: Driver = {
  selectByHand: ({ name, file, classname }) => [
    `--testNamePattern=${literalPattern(name.split(' > ').at(-1)!)}`,
    ...pathArgument(file ?? classname),
  ],

  async run({ request, plugins, launch }) {
    const launched = await launch({
      args: [
        '--run',
        '--passWithNoTests',
        '--includeTaskLocation',
        '--reporter=default',
        `--reporter=${join(plugins, 'vitest.cjs')}`,
        ...option(
          '--testNamePattern',
          selectionPattern(request, ({ name }) => namePattern(name)),
        ),
        ...(selectedFiles(request, ({ file, classname }) => file ?? classname) ?? []).flatMap(pathArgument),
      ],
      rewrite: withoutOptions(String.raw`reporter|outputFile(?:\.\w+)?`),
    });
    return collectEvents('Vitest', request.cwd, launched);
  },
};
