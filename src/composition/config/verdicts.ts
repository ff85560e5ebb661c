import * as z from 'zod';

export const verdictSettings = {
  defaultBranch: z
    .string()
    .min(1)
    .optional()
    .describe(
      "The branch that others are judged against. Default: git's, else main, master, trunk, develop or the busiest",
    ),
};
