import * as z from 'zod';

export const DEFAULT_WINDOW = 100;

/** Arguments that many operations share. Descriptions are short because each is repeated in the tool list. */
export const common = {
  run: z.string().min(1).optional().describe('Run id, build, commit prefix, "latest" or "previous"'),
  suite: z.string().min(1).optional().describe('Suite name'),
  testName: z.string().trim().min(1).describe("A test's id, or part of its name"),
  branch: z.string().min(1).optional().describe('Branch name'),
  last_n: z.int().min(1).max(100_000).optional().describe(`Runs to look back (default ${DEFAULT_WINDOW})`),
};
