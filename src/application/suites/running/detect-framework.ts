import * as z from 'zod';
import { plural } from '../../../domain/text.js';
import { PROJECT_DETECTOR } from '../../../ports/project-detector.js';
import { MASK, WORKSPACE } from '../../../ports/workspace.js';
import { fields, list, table, text, toned } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { detectedName, NO_SUITES_REMEDY } from './suite-finder.js';

const UNKNOWN_HINT = `whyred looks for pytest, Playwright, Jest, Vitest, Mocha, node:test, WebdriverIO and Maven, in the folder, its subfolders and its workspaces. Any other runner works as a suite that writes a report. ${NO_SUITES_REMEDY}`;
const APPIUM_HINT =
  'The project uses Appium. Give its suite an "appium" setting, and whyred checks or starts the server.';

export const detectFramework = defineOperation({
  tool: 'detect_framework',
  command: 'detect',
  toolset: 'suites',
  title: 'Detect test frameworks',
  description: "Find a project's test frameworks, package manager, Python environment and commands. Runs nothing.",
  effect: 'read',
  input: () => z.strictObject({ projectPath: z.string().min(1).optional().describe('Default: the workspace') }),
  positionals: ['projectPath'],
  example: 'detect packages/cart',
  needs: { detector: PROJECT_DETECTOR, workspace: WORKSPACE, mask: MASK },
  list: 'frameworks',

  async run({ projectPath }, { detector, workspace, mask }, call) {
    const projects = await detector.detect(projectPath ? call.resolvePath(projectPath) : workspace.root);
    const frameworks = projects.flatMap(({ dir, frameworks, packageManager, python }) =>
      frameworks.map(({ runner, command, evidence }) => ({
        framework: runner,
        suite: detectedName(workspace, dir, runner),
        folder: workspace.display(dir) || '.',
        command: mask(command),
        evidence,
        packageManager: runner === 'pytest' || runner === 'maven' ? undefined : packageManager,
        python: runner === 'pytest' ? python : undefined,
      })),
    );
    const [main] = frameworks;
    const names = [...new Set(frameworks.map(({ framework }) => framework))];
    return {
      summary: main
        ? `Found ${names.join(', ')}: ${plural(frameworks.length, 'suite')}.`
        : 'The test framework is unknown.',
      framework: main?.framework ?? 'unknown',
      command: main?.command,
      packageManager: projects.find(({ packageManager }) => packageManager)?.packageManager,
      python: projects.find(({ python }) => python)?.python,
      hint: main ? (projects.some(({ appium }) => appium) ? APPIUM_HINT : undefined) : UNKNOWN_HINT,
      faults: projects.flatMap(({ fault }) => fault ?? []),
      frameworks,
    };
  },

  render: ({ frameworks, packageManager, python, hint, faults }) => [
    table(
      ['Suite', 'Folder', 'Command', 'Found by'],
      frameworks.map(({ suite, folder, command, evidence }) => [toned('strong', suite), folder, command, evidence]),
    ),
    fields({ 'Package manager': packageManager, Python: python }),
    list(faults.map((fault) => toned('bad', fault))),
    hint && text(hint),
  ],
});
