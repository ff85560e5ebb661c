import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { literalPattern } from '../../../../domain/text.js';
import { ALL_ARGUMENTS } from '../../processes/shell.js';
import { withoutOptions, type Driver } from '../driver.js';
import { collectEvents } from '../events.js';
import { namePattern, option, selectedFiles, selectionPattern } from '../patterns.js';

/** Node takes everything after the first path for another path. */
const argumentsFirst = (command: string): string =>
  command.replace(/\s--test(?=\s|$)/, (flag) => `${flag} ${ALL_ARGUMENTS}`);

export const nodeTest: Driver = {
  placeArguments: argumentsFirst,
  selectByHand: ({ selector, name }) => [`--test-name-pattern=^${literalPattern(selector ?? name)}$`],

  async run({ request, plugins, launch }) {
    const files = selectedFiles(request);
    const reporters = ['spec', pathToFileURL(join(plugins, 'node-test.cjs')).href];
    const launched = await launch({
      args: [
        ...reporters.flatMap((reporter) => [`--test-reporter=${reporter}`, '--test-reporter-destination=stdout']),
        ...option(
          '--test-name-pattern',
          selectionPattern(request, ({ selector, name }) => namePattern(selector ?? name)),
        ),
        ...option('--require', files && join(plugins, 'node-test-files.cjs')),
      ],
      rewrite: withoutOptions('test-reporter|test-reporter-destination'),
      selection: { files },
    });
    return collectEvents('node:test', request.cwd, launched);
  },
};
