import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { succeeded } from '../../../domain/ending.js';
import type { Suite } from '../../../domain/suite.js';
import type { Finding } from '../../../ports/health-check.js';
import { runProcess } from '../processes/run-process.js';
import type { Environment } from './environment.js';
import { FRAMEWORKS } from './frameworks.js';

const FIRST_PROGRAM =
  /^\s*(?:\w+=\S*\s+)*(?!(?:cd|export|set|source|exec|exit|if|for|while|echo)\b)([\w./\\-]{2,})(?=\s|$)/;
const PYTHON = /^\s*('[^']*python[\d.]*'|\S*python[\d.]*)\s+-m\s+pytest/;

/** Looks for the programs that a suite needs, without running it. */
export async function checkSuite(
  suite: Suite,
  command: string,
  env: Environment,
  signal: AbortSignal,
): Promise<Omit<Finding, 'subject'>> {
  const { runner, cwd, appium } = suite;
  const npmPackage = runner === 'command' ? undefined : FRAMEWORKS[runner].package;
  const needed = [command, ...(appium && !appium.url ? [appium.command ?? 'appium'] : [])];
  const absent = needed
    .flatMap((line) => FIRST_PROGRAM.exec(line)?.[1] ?? [])
    .find((name) => !isInstalled(name, cwd, env));
  if (absent) {
    const remedy = npmPackage
      ? "Install the project's dependencies, as with npm ci."
      : 'Install it, or put its folder on the PATH that whyred is started with.';
    return { status: 'error', detail: `"${absent}" is not installed or not on the PATH.`, remedy };
  }
  const python = runner === 'pytest' && PYTHON.exec(command)?.[1];
  // Only a Python from the PATH is asked, and outside the project, because a check runs none of the project's code.
  const probe = `${python} -c "import importlib.util as u, sys; sys.exit(not u.find_spec('pytest'))"`;
  if (
    python &&
    !python.includes('/') &&
    !succeeded((await runProcess({ text: probe }, { cwd: '/', env, signal, timeoutMs: 10_000 })).ending)
  ) {
    return {
      status: 'error',
      detail: `${python} has no pytest.`,
      remedy: 'Install pytest there, or give the suite a "command" with the right Python.',
    };
  }
  if (runner === 'command' && !suite.junitReport) {
    return {
      status: 'warning',
      detail: 'It names no report, so only its console output can be read.',
      remedy: 'Set its "junitReport" or its "runner".',
    };
  }
  return {
    status: 'ok',
    detail: runner === 'command' ? `Its command writes ${suite.junitReport}.` : `Runs with ${runner}.`,
  };
}

function isInstalled(program: string, cwd: string, env: Environment): boolean {
  const folders = /[\\/]/.test(program) ? [cwd] : (env.PATH ?? env.Path ?? '').split(delimiter);
  const endings = ['', ...(env.PATHEXT?.split(';') ?? [])];
  return folders.some((folder) => endings.some((ending) => existsSync(resolve(cwd, folder, program + ending))));
}
