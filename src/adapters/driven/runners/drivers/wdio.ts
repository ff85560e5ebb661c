import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { WhyredError } from '../../../../domain/errors.js';
import type { TestResult } from '../../../../domain/test-case.js';
import { webdriverProject } from '../../formats/junit-dialects.js';
import { ALL_ARGUMENTS, quote } from '../../processes/shell.js';
import type { Driver } from '../driver.js';
import { collectEvents } from '../events.js';
import { namePattern, option, selectedFiles, selectionPattern } from '../patterns.js';

const RUN = /\bwdio(?:\.js)?(?:\s+run)?(?:\s+(["']?)([^\s"']+\.[cm]?[jt]s)\1)?(?=\s|$)/;
const USUAL_CONFIGS = ['js', 'ts', 'mjs', 'cjs', 'mts'].map((extension) => `wdio.conf.${extension}`);

/** A name from CI has lost its punctuation and accents to the JUnit reporter, so only its words can be matched. */
function wholeTitle({ selector, classname, name }: TestResult): string {
  if (selector) return namePattern(selector);
  const gap = '[^a-zA-Z0-9]*';
  return `${gap}${`${classname} ${name}`
    .split(/[^a-zA-Z0-9]+/)
    .filter(Boolean)
    .join(gap)}${gap}`;
}

export const wdio: Driver = {
  selectByHand: (test) => [...option('--spec', test.file), `--mochaOpts.grep=^${wholeTitle(test)}$`],

  async run({ suite, request, command, dir, plugins, launch }) {
    const { cwd } = request;
    const named = RUN.exec(command.text);
    const config = (named?.[2] ? [named[2]] : USUAL_CONFIGS).map((name) => resolve(cwd, name)).find(existsSync);
    if (!named || !config) {
      throw new WhyredError(
        'config',
        `Suite "${suite.name}" has no WebdriverIO config to run.`,
        'Give it a "command" such as "wdio run wdio.conf.js".',
      );
    }
    // WebdriverIO loads TypeScript when the config that it is given has such a name.
    const wrapper = join(dir, config.endsWith('ts') ? 'wdio.conf.mts' : 'wdio.conf.mjs');
    const url = (path: string): string => JSON.stringify(pathToFileURL(path).href);
    const source = [
      `import * as own from ${url(config)};`,
      `import plugin from ${url(join(plugins, 'wdio.cjs'))};`,
      `export const config = plugin.wrap(own, ${JSON.stringify(config)});`,
    ];
    await writeFile(wrapper, source.join('\n'));
    const launched = await launch({
      args: (selectedFiles(request) ?? []).map((file) => `--spec=${resolve(cwd, file)}`),
      rewrite: (text) => text.replace(RUN, () => `wdio run ${quote(wrapper)} ${ALL_ARGUMENTS}`),
      selection: { pattern: selectionPattern(request, wholeTitle) },
    });
    const events = launched.events.map(({ attempt, ...event }) => ({
      ...event,
      attempt: attempt && { ...attempt, project: attempt.project && webdriverProject(attempt.project) },
    }));
    return collectEvents('WebdriverIO', cwd, { ...launched, events });
  },
};
