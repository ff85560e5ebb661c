import { readFileSync, statSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { decodeText } from '../adapters/driven/files/text-file.js';
import { createWorkspace, isInside } from '../adapters/driven/files/workspace.js';
import type { StartOptions } from '../application/runtime.js';
import { messageOf, WhyredError } from '../domain/errors.js';
import { loadConfig, locateConfig, type ConfigLocation } from './config/load.js';
import type { Config } from './config/schema.js';
import type { Environment, Setup } from './setup.js';

export function readEnvironment(envFile: string | undefined, own: Environment): Environment {
  const fromFile = envFile ? parseEnv(decodeText(readFileSync(envFile))) : {};
  return Object.fromEntries([...Object.entries(fromFile), ...Object.entries(own)].filter(([, value]) => value));
}

export function configLocation(options: StartOptions, env: Environment): ConfigLocation | undefined {
  return locateConfig(options.config ?? env.MCP_TESTS_CONFIG, resolve(options.workspace ?? env.PROJECT_ROOT ?? '.'));
}

/** The folder that a path or glob is certain to stay in. */
function fixedPart(location: string): string {
  return location.replace(/[/\\][^/\\]*[*?{].*$/, '');
}

function foldersOf({ reports = [], suites = [] }: Config, base: string): string[] {
  const ofSuites = suites.flatMap(({ cwd = '.', junitReport }) => [
    cwd,
    ...[junitReport ?? []].flat().map((report) => resolve(base, cwd, report)),
  ]);
  const named = [reports].flat().map((entry) => (typeof entry === 'string' ? entry : entry.path));
  return [...named, ...ofSuites].map((path) => resolve(base, path));
}

/** Never throws: a bad config becomes the `fault` that calls report, so that a server still starts. */
export function readSetup(
  options: StartOptions,
  env: Environment,
  assetsDir: string,
): { setup: Setup; fault?: WhyredError } {
  const location = configLocation(options, env);
  const root = resolve(options.workspace ?? env.PROJECT_ROOT ?? (location ? dirname(location.path) : '.'));
  const base = location ? dirname(location.path) : root;

  function configuredPath(path: string): string {
    const absolute = resolve(base, path.replaceAll('\\', '/'));
    if (location?.named || isInside(root, fixedPart(absolute))) return absolute;
    throw new WhyredError(
      'config',
      `The config points to ${path}, outside the workspace.`,
      `A config that was only found may come from anyone. If you trust it, name it: --config ${location?.path}`,
    );
  }

  let config: Config = {};
  let fault: WhyredError | undefined;
  try {
    if (location) config = loadConfig(location.path);
    if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
      throw new WhyredError('config', `The workspace ${root} is not a folder.`, 'Correct --workspace or PROJECT_ROOT.');
    }
  } catch (error) {
    fault =
      error instanceof WhyredError
        ? error
        : new WhyredError('config', `The config cannot be read: ${messageOf(error)}.`);
  }

  // Editors start servers in any folder, so the variables' relative paths start at the workspace.
  const reportLocations =
    options.reports?.map((path) => resolve(path)) ??
    env.QA_REPORTS_DIR?.split(delimiter).map((path) => resolve(root, path)) ??
    [];
  const folders = [...reportLocations, ...(location?.named ? foldersOf(config, base) : [])].map(fixedPart);
  const workspace = createWorkspace(root, folders, env.QA_OUTPUT_DIR && resolve(root, env.QA_OUTPUT_DIR));
  return {
    setup: { config, configPath: location?.path, env, workspace, reportLocations, assetsDir, configuredPath },
    fault,
  };
}
