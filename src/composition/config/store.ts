import * as z from 'zod';

export const storeSettings = {
  project: z
    .string()
    .trim()
    .min(1)
    .max(300)
    .optional()
    .describe('Names this history in the WHYRED_DATABASE_URL database. Default: the git remote, as "host/group/name"'),
};
