import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Suite, Variables } from '../../../domain/suite.js';
import { quote } from '../processes/shell.js';
import { FRAMEWORKS, isPlugAndPlay } from './frameworks.js';
import { readManifest, scriptVariables, spelledOut } from './package-scripts.js';

const NPX = /(?<=^|[\s;&])npx\s+(?=(?:playwright|jest|vitest|mocha|wdio)(?:\s|$))/g;
const INSTALLED_PATH = /(?<=^|[\s;&(])(?:\.\.?\/)*(?:node_modules|\.?venv|env)\/[\w@./-]+/g;

/** The suite's command as the user knows it. */
export function commandOf({ command, runner, cwd }: Suite): string {
  return runner === 'command' || command !== undefined ? command! : FRAMEWORKS[runner].command(cwd);
}

export function programOf({ runner }: Suite): RegExp | undefined {
  return runner === 'command' ? undefined : FRAMEWORKS[runner].program;
}

/** The shell text that starts the suite in `cwd`, which may lie in another checkout. */
export async function startingCommand(suite: Suite, cwd: string): Promise<{ command: string; variables?: Variables }> {
  // A fresh checkout has nothing installed, so it borrows from the user's.
  const borrowing = (command: string): string =>
    command.replace(INSTALLED_PATH, (path) =>
      !existsSync(resolve(cwd, path)) && existsSync(resolve(suite.cwd, path)) ? quote(resolve(suite.cwd, path)) : path,
    );
  const given = commandOf(suite);
  if (suite.runner === 'command') return { command: borrowing(given) };
  const manifest = (!isPlugAndPlay(cwd) && (await readManifest(cwd).catch(() => undefined))) || {};
  // The project's programs are on the path already, and npx would download one that is missing.
  const command = borrowing(spelledOut(given, manifest).replace(NPX, ''));
  return { command, variables: scriptVariables(given, manifest, cwd) };
}
