import { join } from 'node:path';
import type { Driver } from '../driver.js';
import { collectEvents } from '../events.js';
import { withoutFailFast } from '../own-options.js';
import { namePattern, selectedFiles, selectionPattern } from '../patterns.js';

export const mocha: Driver = {
  selectByHand: ({ name }) => [`--fgrep=${name}`],

  async run({ request, plugins, launch }) {
    const pattern = selectionPattern(request, ({ name }) => namePattern(name));
    const files = selectedFiles(request);
    const launched = await launch({
      // In parallel mode the plugin never sees the suite tree that it would prune.
      args: [
        `--require=${join(plugins, 'mocha.cjs')}`,
        '--no-bail',
        // Mocha takes --no-watch for Node's flag, and starts a second process for it.
        '--watch=false',
        ...(pattern || files ? ['--no-parallel'] : []),
      ],
      rewrite: withoutFailFast,
      selection: { pattern, files },
    });
    return collectEvents('Mocha', request.cwd, launched);
  },
};
