import { z } from 'zod';
import type { Setup } from '../setup.js';

export const sourceSettings = {
  reports: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe('Files, folders or globs that hold test reports. Default: the usual report folders'),
};

export function hasRemoteSource(_setup: Setup): boolean {
  return false;
}
