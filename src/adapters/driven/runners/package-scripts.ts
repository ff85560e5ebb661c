import { join } from 'node:path';
import type { Variables } from '../../../domain/suite.js';
import { parseJsonc } from '../files/jsonc.js';
import { readText } from '../files/text-file.js';
import { frameworksIn } from './frameworks.js';

export interface Manifest {
  readonly name?: string;
  readonly version?: string;
  readonly packageManager?: string;
  readonly scripts?: Readonly<Record<string, unknown>>;
  readonly dependencies?: object;
  readonly devDependencies?: object;
  readonly workspaces?: readonly string[] | { readonly packages?: readonly string[] };
}

/** Undefined when the folder has no package.json; an error when it has a broken one. */
export async function readManifest(dir: string): Promise<Manifest | undefined> {
  const path = join(dir, 'package.json');
  const text = await readText(path).catch(() => undefined);
  return text === undefined ? undefined : ((parseJsonc(text, path) as Manifest | undefined) ?? {});
}

const SCRIPT_CALL =
  /(?<=^|&&|;)(\s*)(npm|yarn|pnpm)\s+(?:(?:run|run-script)\s+)?([\w:.-]+)(?:\s+--(?=\s)|(?=\s*(?:$|[;&|])))/g;
const DEEPEST_SCRIPT = 5;

/**
 * Spells out the package scripts that lead to a test runner. Arguments then reach the runner wherever it stands in its
 * script, and the package manager's start-up is saved.
 */
export function spelledOut(command: string, { scripts = {} }: Manifest, depth = 0): string {
  return command.replace(SCRIPT_CALL, (call, space: string, manager: string, name: string) => {
    const script = Object.hasOwn(scripts, name) && scripts[name];
    if (typeof script !== 'string' || depth === DEEPEST_SCRIPT) return call;
    const inner = spelledOut(script, { scripts }, depth + 1);
    if (frameworksIn(inner).length === 0) return call;
    const hook = (when: string): string[] => (scripts[when + name] ? [`${manager} run ${when}${name}`] : []);
    // Arguments that follow the call belong to the script, not to its post hook.
    return space + [...hook('pre'), inner, ...(call.endsWith('--') ? [] : hook('post'))].join(' && ');
  });
}

/** The variables that scripts most often read from their package manager. */
export function scriptVariables(command: string, { name = '', version = '' }: Manifest, cwd: string): Variables {
  const script = [...command.matchAll(SCRIPT_CALL)].at(-1)?.[3];
  return script
    ? { npm_lifecycle_event: script, npm_package_name: name, npm_package_version: version, INIT_CWD: cwd }
    : {};
}
