import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseJsonc } from '../../adapters/driven/files/jsonc.js';
import { decodeText } from '../../adapters/driven/files/text-file.js';
import { describeIssues } from '../../application/input.js';
import { WhyredError } from '../../domain/errors.js';
import { configSchema, type Config } from './schema.js';

export const CONFIG_NAMES = ['whyred.config.json', 'mcp-tests.config.json'] as const;
const LARGEST_CONFIG = 2 ** 20;

export interface ConfigLocation {
  readonly path: string;
  /** Named by the user, and so trusted to point outside the workspace. */
  readonly named: boolean;
}

export function locateConfig(named: string | undefined, folder: string): ConfigLocation | undefined {
  if (named) return { path: resolve(named), named: true };
  const path = CONFIG_NAMES.map((name) => join(folder, name)).find(existsSync);
  return path ? { path, named: false } : undefined;
}

export function loadConfig(path: string): Config {
  const refuse = (why: string, remedy: string): never => {
    throw new WhyredError('config', `The config ${path} ${why}`, remedy);
  };
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile())
    return refuse(stats ? 'is not a file.' : 'does not exist.', 'Correct the path, or write one with "whyred init".');
  if (stats.size > LARGEST_CONFIG) refuse('is larger than 1 MB.', 'Check that it is the right file.');

  const value = parseJsonc(decodeText(readFileSync(path)), `The config ${path}`) ?? {};
  const parsed = configSchema.safeParse(value, { reportInput: true });
  if (parsed.success) return parsed.data;
  return refuse(
    `is not valid. ${describeIssues(parsed.error.issues, 'setting')}`,
    'Names are case-sensitive; docs/configuration.md lists the settings.',
  );
}
