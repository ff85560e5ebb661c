import { z } from 'zod';

const suite = z.strictObject({
  name: z.string().min(1).describe('The name that tools and commands use'),
  command: z.string().min(1).describe('The command that runs the suite'),
  cwd: z.string().optional().describe('Where the command runs'),
  junitReport: z.string().optional().describe('The report that it writes: a file, folder or glob, relative to cwd'),
  grepFlag: z.string().optional().describe('The flag that takes a filter; one ending in "=" joins its value'),
  timeoutSeconds: z.number().positive().optional().describe('Default 600'),
});

export const suiteSettings = {
  suites: z.array(suite).optional().describe('Suites that whyred may run. Default: the detected ones'),
};
