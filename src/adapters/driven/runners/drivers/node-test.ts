import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { literalPattern } from '../../../../domain/text.js';
import { ALL_ARGUMENTS } from '../../processes/shell.js';
import type { Driver } from '../driver.js';
import { collectEvents } from '../events.js';
import { ownValues } from '../own-options.js';
import { namePattern, option, selectedFiles, selectionPattern } from '../patterns.js';

const NAME_PATTERN = '--test-name-pattern';

/** Node takes everything after the first path for another path. */
const argumentsFirst = (command: string): string =>
  command.replace(/\s--test(?=\s|$)/, (flag) => `${flag} ${ALL_ARGUMENTS}`);

export const nodeTest: Driver = {
  placeArguments: argumentsFirst,
  selectByHand: ({ selector, name }) => [`--test-name-pattern=^${literalPattern(selector ?? name)}$`],

  async run({ request, command, plugins, launch }) {
    const files = selectedFiles(request);
    const pattern = selectionPattern(
      request,
      ({ selector, name }) => namePattern(selector ?? name),
      ownValues(command, NAME_PATTERN),
    );
    // Node pairs reporters with destinations in order, and a lone reporter needs none.
    const reporters = ownValues(command, '--test-reporter');
    const destinations = ownValues(command, '--test-reporter-destination');
    const all = [pathToFileURL(join(plugins, 'node-test.cjs')).href, ...(reporters.length > 0 ? reporters : ['spec'])];
    const launched = await launch({
      args: [
        ...all.flatMap((reporter, i) => [
          `--test-reporter=${reporter}`,
          `--test-reporter-destination=${destinations[i - 1] ?? 'stdout'}`,
        ]),
        ...option(NAME_PATTERN, pattern),
        ...option('--require', files && join(plugins, 'node-test-files.cjs')),
      ],
      replaces: ['--test-reporter|--test-reporter-destination', ...(pattern ? [NAME_PATTERN] : [])],
      rewrite: (step) => step.replace(/\s--watch(?=\s|$)/, ''),
      selection: { files },
    });
    return collectEvents('node:test', request.cwd, launched);
  },
};
