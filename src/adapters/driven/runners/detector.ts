import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { WhyredError } from '../../../domain/errors.js';
import type { DetectedProject, ProjectDetector } from '../../../ports/project-detector.js';
import { readText } from '../files/text-file.js';
import { isInside } from '../files/workspace.js';
import { FRAMEWORKS, frameworksIn, pythonOf, withinRepository, type FrameworkName } from './frameworks.js';
import { readManifest, spelledOut, type Manifest } from './package-scripts.js';

type Found = DetectedProject['frameworks'][number];

const NOT_A_PROJECT = /^(?:\..*|node_modules|venv|env|vendor|dist|build|target|out|examples?|fixtures?|templates?)$/;
const LOCK_FILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'package-lock.json': 'npm' };
const PYTHON_SETTINGS = /^(?:pyproject\.toml|setup\.(?:cfg|py)|tox\.ini|Pipfile|requirements.*\.txt)$/;
const PYTHON_TEST = /^(?:conftest|test_.*|.*_test)\.py$/;
const MAIN_SCRIPT = 'script "test"';
/** Scripts that wait for a person, or change what the tests expect. */
const UNSUITABLE = /watch|debug|inspect|update|\bui\b|headed|\s-u\b/i;

export const projectDetector: ProjectDetector = {
  async detect(root) {
    const top = await inspect(root);
    const members = await workspaceMembers(root);
    const folders = (await readdir(root, { withFileTypes: true })).filter(
      (entry) => entry.isDirectory() && !NOT_A_PROJECT.test(entry.name),
    );
    const inner = [...new Set([...members, ...folders.map(({ name }) => join(root, name))])]
      .filter((dir) => dir !== root)
      .sort();
    // Maven and pytest at the top take in the folders below them.
    const covered = ({ runner }: Found): boolean =>
      (runner === 'maven' || runner === 'pytest') && top.frameworks.some((each) => each.runner === runner);
    const others = (await Promise.all(inner.map((dir) => inspect(dir).catch(ifBroken(dir))))).map((project) => ({
      ...project,
      frameworks: project.frameworks.filter((each) => !covered(each)),
    }));
    return [top, ...others.filter(({ frameworks, fault }) => frameworks.length > 0 || fault)];
  },

  async runnerOf(command, cwd) {
    const named = frameworksIn(spelledOut(command, (await readManifest(cwd).catch(() => undefined)) ?? {}));
    // In a container or on another machine, the runner could not load whyred's plugin.
    return named.length === 1 && !/\b(?:docker|podman|ssh|kubectl|tox|nox)\b/.test(command) ? named[0]! : 'command';
  },
};

const ifBroken =
  (dir: string) =>
  (error: unknown): DetectedProject => {
    if (error instanceof WhyredError) return { dir, frameworks: [], fault: error.message };
    throw error;
  };

async function inspect(dir: string): Promise<DetectedProject> {
  const names = await readdir(dir).catch((): never => {
    throw new WhyredError(
      'input',
      `${dir} does not exist or is not a folder that can be read.`,
      "Give the project's folder.",
    );
  });
  const manifest = await readManifest(dir);
  const packageManager = manifest && (await managerOf(dir));
  const frameworks: Found[] = manifest ? nodeFrameworks(dir, names, manifest, packageManager!) : [];
  const add = (runner: FrameworkName, evidence: string | undefined): void => {
    if (evidence && !frameworks.some((each) => each.runner === runner))
      frameworks.push({ runner, evidence, command: FRAMEWORKS[runner].command(dir) });
  };
  add('pytest', await pytestEvidence(dir, names));
  add(
    'maven',
    names.find((name) => name === 'pom.xml'),
  );
  frameworks.sort((a, b) => Number(b.evidence === MAIN_SCRIPT) - Number(a.evidence === MAIN_SCRIPT));
  const python = frameworks.some(({ runner }) => runner === 'pytest') ? pythonOf(dir).environment : undefined;
  return { dir, frameworks, packageManager, python, appium: await usesAppium(dir, names) };
}

function nodeFrameworks(dir: string, names: readonly string[], manifest: Manifest, manager: string): Found[] {
  const scripts = Object.entries(manifest.scripts ?? {})
    .filter(([name]) => !/^(?:pre|post)/.test(name))
    .map(([name, text]) => ({ name, text: spelledOut(String(text), manifest) }))
    // Runners are told not to watch, so the main script serves even if it does.
    .filter(
      ({ name, text }) =>
        !UNSUITABLE.test(
          name === 'test' ? text.replace(/watch/gi, '') : `${name} ${text.replace(/--watch\w*=false|--no-watch/g, '')}`,
        ),
    )
    .map(({ name, text }) => ({ name, runners: frameworksIn(text) }))
    .filter(({ runners }) => runners.length === 1)
    .sort(
      (a, b) => Number(b.name.startsWith('test')) - Number(a.name.startsWith('test')) || a.name.length - b.name.length,
    );
  // The root of a workspace often holds a runner only for its members' sake.
  const holdsMembers = manifest.workspaces !== undefined || names.includes('pnpm-workspace.yaml');
  const dependencies = holdsMembers ? {} : { ...manifest.dependencies, ...manifest.devDependencies };
  return (Object.keys(FRAMEWORKS) as FrameworkName[]).flatMap((runner): Found[] => {
    const { config, package: npmPackage, command } = FRAMEWORKS[runner];
    const script = scripts.find(({ runners }) => runners[0] === runner)?.name;
    if (script && /^[\w:.-]+$/.test(script))
      return [
        {
          runner,
          evidence: `script "${script}"`,
          command: script === 'test' ? `${manager} test` : `${manager} run ${script}`,
        },
      ];
    // WebdriverIO runs Mocha itself.
    const depended = npmPackage && npmPackage in dependencies && !(runner === 'mocha' && '@wdio/cli' in dependencies);
    const evidence = names.find((name) => config?.test(name)) ?? (depended && `dependency ${npmPackage}`);
    return evidence ? [{ runner, evidence, command: command(dir) }] : [];
  });
}

async function managerOf(dir: string): Promise<string> {
  for (const each of withinRepository(dir)) {
    const declared = /^(?:npm|yarn|pnpm)(?=@)/.exec(
      String((await readManifest(each).catch(() => undefined))?.packageManager),
    )?.[0];
    const manager = declared ?? Object.entries(LOCK_FILES).find(([file]) => existsSync(join(each, file)))?.[1];
    if (manager) return manager;
  }
  return 'npm';
}

async function mentioning(pattern: RegExp, dir: string, names: readonly string[]): Promise<string | undefined> {
  for (const name of names) if (pattern.test(await readText(join(dir, name)).catch(() => ''))) return name;
  return undefined;
}

async function pytestEvidence(dir: string, names: readonly string[]): Promise<string | undefined> {
  const own =
    names.find((name) => /^\.?pytest\.(?:ini|toml)$/.test(name)) ??
    (await mentioning(
      /\bpytest\b/,
      dir,
      names.filter((name) => PYTHON_SETTINGS.test(name)),
    ));
  if (own) return own;
  for (const folder of ['.', ...names.filter((name) => /^tests?$/.test(name))]) {
    const test = (await readdir(join(dir, folder)).catch(() => [])).find((name) => PYTHON_TEST.test(name));
    if (test) return join(folder, test);
  }
  return undefined;
}

async function usesAppium(dir: string, names: readonly string[]): Promise<boolean> {
  const manifests = names.filter((name) => name === 'package.json' || name === 'pom.xml' || PYTHON_SETTINGS.test(name));
  return (
    (await mentioning(/"(?:appium|@wdio\/appium-service)"\s*:|io\.appium|appium-python-client/i, dir, manifests)) !==
    undefined
  );
}

async function workspaceMembers(root: string): Promise<string[]> {
  const { workspaces = [] } = (await readManifest(root)) ?? {};
  const pnpm = await readText(join(root, 'pnpm-workspace.yaml')).catch(() => undefined);
  const declared: unknown = pnpm === undefined ? workspaces : (await import('../files/yaml.js')).parseYaml(pnpm)[0];
  const listed: unknown = Array.isArray(declared) ? declared : (declared as { packages?: unknown } | null)?.packages;
  if (!Array.isArray(listed) || listed.length === 0) return [];
  const { glob } = await import('tinyglobby');
  const manifests = await glob(
    listed.map((pattern) => `${String(pattern).replace(/\/$/, '')}/package.json`),
    { cwd: root, ignore: ['**/node_modules/**'], followSymbolicLinks: false },
  );
  return manifests.map((path) => dirname(resolve(root, path))).filter((dir) => isInside(root, dir));
}
