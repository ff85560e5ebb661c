import * as z from 'zod';
import type { Setup } from '../setup.js';

const location = z.string().min(1);
const runPer = z.enum(['file', 'folder']).optional();

const place = z.strictObject({
  path: location.describe('A file, folder or glob'),
  suite: z.string().min(1).optional().describe('The suite whose history these reports join'),
  runPer: runPer.describe('As the top-level setting, for this path'),
});

export const sourceSettings = {
  reports: z
    .union([location, z.array(z.union([location, place]))])
    .optional()
    .describe('Files, folders or globs that hold test reports. Default: the usual report folders'),
  runPer: runPer.describe(
    'Makes each report file, or each folder in a report folder, one run. Default: worked out from the reports',
  ),
};

export function hasRemoteSource(_setup: Setup): boolean {
  return false;
}
