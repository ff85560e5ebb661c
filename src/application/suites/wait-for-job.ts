import * as z from 'zod';
import type { Signature } from '../operation.js';

/** Only a signature: jobs belong to a client's connection, so the MCP adapter answers it. */
export const waitForJob = {
  tool: 'wait_for_job',
  toolset: 'suites',
  title: 'Follow or cancel long work',
  description: "Wait for a job that a long call returned, and get that call's result; or cancel it.",
  effect: 'read',
  input: () =>
    z.strictObject({
      jobId: z.string().describe('From the reply that started the job'),
      cancel: z.boolean().optional().describe('Stop the job and its processes'),
    }),
} satisfies Signature;
