import * as z from 'zod';
import type { Setup } from '../setup.js';

export const dataSettings = {
  testDataFile: z.string().optional().describe('A JSON or YAML file of test fixtures'),
};

export function hasFixtures({ config }: Setup): boolean {
  return config.testDataFile !== undefined;
}

export function hasCassettes(_setup: Setup): boolean {
  return false;
}
