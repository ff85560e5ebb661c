import * as z from 'zod';
import { canSelect, DEFAULT_TIMEOUT_SECONDS } from '../../../domain/suite.js';
import { plural } from '../../../domain/text.js';
import { SUITE_RUNNER } from '../../../ports/suite-runner.js';
import { MASK, WORKSPACE } from '../../../ports/workspace.js';
import { list, table, toned } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { NO_SUITES_REMEDY } from './suite-finder.js';
import { SUITE_SERVICE } from './suite-service.js';

export const listSuites = defineOperation({
  tool: 'list_test_suites',
  command: 'suites',
  toolset: 'suites',
  title: 'List suites',
  description: 'List the suites that can be run, configured or detected, with their profiles.',
  effect: 'read',
  input: () => z.strictObject({}),
  example: 'suites',
  needs: { service: SUITE_SERVICE, runner: SUITE_RUNNER, workspace: WORKSPACE, mask: MASK },
  list: 'suites',

  async run(_input, { service, runner, workspace, mask }) {
    const all = await service.list();
    const suites = await Promise.all(
      all.map(async (suite) => ({
        name: suite.name,
        runner: suite.runner,
        command: mask(await runner.commandLine(suite)),
        cwd: workspace.display(suite.cwd) || '.',
        junitReport: suite.junitReport,
        takesFilter: canSelect(suite),
        timeoutSeconds: suite.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
        profiles: Object.keys(suite.profiles ?? {}),
        fault: suite.fault && `${suite.fault.message} ${suite.fault.remedy ?? ''}`.trim(),
      })),
    );
    const summary = all[0]
      ? `${plural(all.length, 'suite')}, ${all[0].detected ? 'detected' : 'from the config'}.`
      : `No suite is configured or detected. ${NO_SUITES_REMEDY}`;
    return { summary, suites };
  },

  render: ({ suites }) => [
    table(
      ['Suite', 'Runner', 'Folder', 'Command', 'Filter', 'Profiles'],
      suites.map(({ name, runner, cwd, command, takesFilter, profiles }) => [
        toned('strong', name),
        runner,
        cwd,
        command,
        takesFilter ? 'yes' : 'no',
        profiles.join(', '),
      ]),
    ),
    list(suites.flatMap(({ name, fault }) => (fault ? [[toned('bad', `${name} cannot run: `), fault]] : []))),
  ],
});
