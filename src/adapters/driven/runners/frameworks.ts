import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { RunnerKind } from '../../../domain/suite.js';
import { upwards } from './environment.js';

export interface Framework {
  /** Finds it in a command. */
  readonly program: RegExp;
  /** Its command, when the project has no script for it. */
  command(dir: string): string;
  /** Its npm package, and the names of its config files. */
  readonly package?: string;
  readonly config?: RegExp;
}

const program = (source: string): RegExp => new RegExp(String.raw`(?:^|[\s/\\"'(;&])(?:${source})(?=["'\s;&|)]|$)`);
const tool = (command: string) => (dir: string) => `${isPlugAndPlay(dir) ? 'yarn' : 'npx'} ${command}`;

export const FRAMEWORKS: Readonly<Record<Exclude<RunnerKind, 'command'>, Framework>> = {
  playwright: {
    program: program(String.raw`playwright\s+test`),
    command: tool('playwright test'),
    package: '@playwright/test',
    config: /^playwright\.config\./,
  },
  jest: {
    program: program(String.raw`jest(?:\.js)?|(?:react-scripts|craco)\s+test`),
    command: tool('jest'),
    package: 'jest',
    config: /^jest\.config\./,
  },
  vitest: {
    program: program(String.raw`vitest(?:\.mjs)?(?!\s+(?:bench|list|init))`),
    command: tool('vitest run'),
    package: 'vitest',
    config: /^vitest\.config\./,
  },
  mocha: {
    program: program(String.raw`(?:_|ts-)?mocha(?:\.js)?`),
    command: tool('mocha'),
    package: 'mocha',
    config: /^\.mocharc\./,
  },
  'node-test': { program: program(String.raw`(?:node|tsx)\s(?:[^;&|]*\s)?--test`), command: () => 'node --test' },
  wdio: {
    program: program(String.raw`wdio(?:\.js)?`),
    command: tool('wdio run'),
    package: '@wdio/cli',
    config: /^wdio\.conf\./,
  },
  pytest: { program: program(String.raw`py\.?test(?:-3)?`), command: (dir) => pythonOf(dir).pytest },
  maven: {
    program: program(String.raw`mvnw?(?:\.cmd)?`),
    command: (dir) => `${existsSync(join(dir, 'mvnw')) ? './mvnw' : 'mvn'} test`,
  },
};

export type FrameworkName = keyof typeof FRAMEWORKS;

export function frameworksIn(command: string): FrameworkName[] {
  return (Object.keys(FRAMEWORKS) as FrameworkName[]).filter((name) => FRAMEWORKS[name].program.test(command));
}

/** A folder and those above it, up to the root of its repository. */
export function withinRepository(dir: string): string[] {
  const dirs = upwards(dir);
  const root = dirs.findIndex((each) => existsSync(join(each, '.git')));
  return root < 0 ? dirs : dirs.slice(0, root + 1);
}

/** Such a project has no node_modules, so only Yarn can start its programs. */
export function isPlugAndPlay(dir: string): boolean {
  return withinRepository(dir).some((each) => existsSync(join(each, '.pnp.cjs')));
}

const PYTHON_MANAGERS = { 'uv.lock': 'uv', 'poetry.lock': 'poetry', Pipfile: 'pipenv', 'pdm.lock': 'pdm' };

/** The Python of the virtualenv in the folder or above it. */
export function virtualenvOf(dir: string): string | undefined {
  const python = process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python';
  return withinRepository(dir)
    .flatMap((each) => ['.venv', 'venv', 'env'].map((name) => join(each, name, python)))
    .find(existsSync);
}

export function pythonOf(dir: string): { environment: string; pytest: string } {
  const virtualenv = virtualenvOf(dir);
  if (virtualenv) {
    const python = relative(dir, virtualenv);
    return { environment: `virtualenv ${dirname(dirname(python))}`, pytest: `${python} -m pytest` };
  }
  for (const each of withinRepository(dir)) {
    const manager = Object.entries(PYTHON_MANAGERS).find(([file]) => existsSync(join(each, file)))?.[1];
    if (manager) return { environment: manager, pytest: `${manager} run pytest` };
  }
  return { environment: 'system', pytest: `${process.platform === 'win32' ? 'python' : 'python3'} -m pytest` };
}
