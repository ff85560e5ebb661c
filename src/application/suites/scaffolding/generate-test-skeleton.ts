import { basename, sep } from 'node:path';
import * as z from 'zod';
import { WhyredError } from '../../../domain/errors.js';
import { plural } from '../../../domain/text.js';
import { PROJECT_DETECTOR, type DetectedProject } from '../../../ports/project-detector.js';
import { WORKSPACE } from '../../../ports/workspace.js';
import { code } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { FRAMEWORKS, skeletonOf, type Framework } from './skeletons.js';

const BROWSER_PATH = /(?:^|[/._-])(?:e2e|playwright|pw)[/._-]/i;
/** The most bytes that a character takes in a reply: escaped in the file, escaped again as JSON, and shown twice. */
const BYTES_PER_CHARACTER = 14;

/** Of the JavaScript runners nearest to the file: Playwright for a path that suggests it, else the unit runner. */
function runnerFor(path: string, isBrowserPath: boolean, projects: readonly DetectedProject[]): Framework | undefined {
  const nearest = projects
    .filter(({ dir }) => path.startsWith(dir + sep))
    .sort((a, b) => b.dir.length - a.dir.length)
    .map(({ frameworks }) =>
      frameworks.flatMap(({ runner }) => FRAMEWORKS.filter((name) => name === runner && name !== 'pytest')),
    )
    .find(({ length }) => length > 0);
  return nearest?.find((name) => (name === 'playwright') === isBrowserPath) ?? nearest?.[0];
}

export const generateTestSkeleton = defineOperation({
  tool: 'generate_test_skeleton',
  command: 'skeleton',
  toolset: 'suites',
  title: 'Draft a test file',
  description: 'Return the text of a new test file, its cases marked to-do. Writes nothing.',
  effect: 'read',
  input: () =>
    z.strictObject({
      testFilePath: z.string().min(1).max(1000).describe('Where it will go'),
      subjectName: z.string().trim().min(1).max(500).describe('What it tests'),
      framework: z.enum(FRAMEWORKS).optional().describe('Default: detected'),
      description: z.string().trim().max(2000).optional().describe('The behaviour to cover'),
    }),
  positionals: ['testFilePath', 'subjectName'],
  example: 'skeleton test/cart.test.ts Cart --description "adds up the prices" > test/cart.test.ts',
  needs: { detector: PROJECT_DETECTOR, workspace: WORKSPACE },
  async run({ testFilePath, subjectName, framework, description }, { detector, workspace }, call) {
    const path = call.resolvePath(testFilePath.replaceAll('\\', '/'));
    const shown = workspace.display(path);
    const isPython = /\.py$/i.test(path);
    if (framework === 'pytest' ? !isPython : !/\.[cm]?[jt]sx?$/i.test(path) && (framework || !isPython)) {
      const remedy = 'End the path in .py for pytest, and in .js, .ts or the like for the others.';
      throw new WhyredError('input', `${framework ?? 'A supported runner'} would not load ${shown}.`, remedy);
    }
    const isBrowserPath = BROWSER_PATH.test(shown);
    framework ??= isPython ? 'pytest' : runnerFor(path, isBrowserPath, await detector.detect(workspace.root));
    if (!framework) {
      framework = isBrowserPath ? 'playwright' : 'jest';
      call.note(`No runner was detected for that path, so this is for ${framework}. Name the framework for another.`);
    }
    if (isPython && !/^test_|_test\.py$/.test(basename(path)))
      call.note('By default pytest collects only test_*.py and *_test.py.');
    const { content, cases } = skeletonOf(framework, {
      subject: subjectName,
      description,
      commonJs: /\.c[jt]s$/i.test(path),
    });
    const summary = `A ${framework} skeleton for ${shown}, with ${plural(cases, 'case')} to do. No file was written.`;
    return { summary, framework, testFilePath: shown, content };
  },
  extraRoom: ({ subjectName, description = '' }) =>
    BYTES_PER_CHARACTER * Math.max(0, subjectName.length + description.length - 200),
  document: ({ content }) => content,
  render: ({ content }) => [code(content)],
});
