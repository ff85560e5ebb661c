/* eslint-disable @typescript-eslint/no-require-imports -- the bundles load Node's modules synchronously */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** Each takes Node a few milliseconds to load, and neither a list of tools nor a first parse needs any. */
const LOADED_ON_USE = new Set(['node:child_process', 'node:crypto', 'node:fs/promises', 'node:zlib']);

function requireLazily(id: string): unknown {
  if (!LOADED_ON_USE.has(id)) return require(id);
  let loaded: object | undefined;
  // As a prototype, the proxy also serves the copy that the bundle makes for a default import.
  return Object.create(new Proxy({}, { get: (_, name) => Reflect.get((loaded ??= require(id)), name) }));
}

/**
 * Runs a bundle that lies beside this file, with the bytecode that the build saved from `script`. That takes a third
 * off the start. Another version of Node ignores it.
 */
export function loadBundle<Exports>(name: string, bytecode: string): { exports: Exports; script: Script } {
  const filename = join(__dirname, name);
  const cachedData = readFileSync(join(__dirname, bytecode));
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
  return { exports: script.runInThisContext()(requireLazily, filename), script };
}
