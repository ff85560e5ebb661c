import * as z from 'zod';
import { searchCassettes } from '../../adapters/driven/cassettes/search.js';
import type { Setup } from '../setup.js';

/** Folder entries that start-up may read: a few milliseconds' worth. */
const START_UP_BUDGET = 6000;

export const dataSettings = {
  testDataFile: z.string().optional().describe('A JSON or YAML file of test fixtures'),
  cassettes: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe('Folders of HAR or VCR files, besides those named "cassettes"'),
};

export function hasFixtures({ config }: Setup): boolean {
  return config.testDataFile !== undefined;
}

export function cassetteFolders({ config, configuredPath }: Setup): string[] {
  return [config.cassettes ?? []].flat().map((folder) => configuredPath(folder));
}

export function hasCassettes({ config, workspace }: Setup): boolean {
  return config.cassettes !== undefined || !searchCassettes(workspace.root, [], START_UP_BUDGET).next().done;
}
