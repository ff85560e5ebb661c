import { WhyredError } from '../../../domain/errors.js';
import type { RunnerKind, Suite } from '../../../domain/suite.js';
import { someOf } from '../../../domain/text.js';
import type { ProjectDetector } from '../../../ports/project-detector.js';
import type { Workspace } from '../../../ports/workspace.js';

export const NO_SUITES_REMEDY =
  'Add one to "suites" in whyred.config.json, with its "name", "command" and "junitReport".';

/** Without a runner, its command says which one it is. */
export type ConfiguredSuite = Omit<Suite, 'runner'> & { readonly runner?: RunnerKind };

export interface SuiteFinder {
  /** The configured suites, else the detected ones. With an absolute `projectPath`, those in that folder. */
  list(projectPath?: string): Promise<readonly Suite[]>;
  /** The named suite, or the only one. Anything else is an error that lists the suites. */
  select(name?: string, projectPath?: string): Promise<Suite>;
}

/** "jest" at the top of the workspace, "packages/cart/jest" below it. */
export function detectedName(workspace: Workspace, dir: string, runner: RunnerKind): string {
  return folderOf(workspace, dir) + runner;
}

function folderOf(workspace: Workspace, dir: string): string {
  return dir === workspace.root ? '' : `${workspace.display(dir).replaceAll('\\', '/')}/`;
}

/** Nothing is remembered between calls, so a server notices a runner that is added while it runs. */
export function suiteFinder(
  configured: readonly ConfiguredSuite[],
  detector: ProjectDetector,
  workspace: Workspace,
): SuiteFinder {
  async function list(projectPath = workspace.root): Promise<readonly Suite[]> {
    if (configured.length > 0) {
      const inFolder = ({ cwd }: ConfiguredSuite): boolean =>
        folderOf(workspace, cwd).startsWith(folderOf(workspace, projectPath));
      return Promise.all(
        configured.filter(inFolder).map(async (suite) => ({
          ...suite,
          runner: suite.runner ?? (await detector.runnerOf(suite.command!, suite.cwd)),
        })),
      );
    }
    return (await detector.detect(projectPath)).flatMap(({ dir, frameworks }) =>
      frameworks.map(({ runner, command }) => ({
        name: detectedName(workspace, dir, runner),
        runner,
        command,
        cwd: dir,
        detected: true,
      })),
    );
  }

  return {
    list,
    async select(name, projectPath) {
      const suites = await list(projectPath);
      const inProject = suites.filter(({ cwd }) => cwd === projectPath);
      const candidates =
        name === undefined
          ? inProject.length > 0
            ? inProject
            : suites
          : suites.filter(
              (suite) => suite.name === name || (inProject.includes(suite) && suite.detected && suite.runner === name),
            );
      if (candidates.length === 1) return candidates[0]!;
      const place = projectPath ? ` in ${workspace.display(projectPath) || '.'}` : '';
      const known = (suites.length > 0 ? suites : configured).map((suite) => suite.name);
      const remedy = known.length > 0 ? `Suites: ${someOf(known, 30)}.` : NO_SUITES_REMEDY;
      if (name !== undefined) throw new WhyredError('input', `There is no suite "${name}"${place}.`, remedy);
      const none = `No suite is ${configured.length > 0 ? 'configured' : 'configured or detected'}${place}.`;
      throw new WhyredError('input', suites.length > 0 ? 'Name a suite.' : none, remedy);
    },
  };
}
