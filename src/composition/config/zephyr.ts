import * as z from 'zod';

const status = (description: string): z.ZodOptional<z.ZodString> => z.string().min(1).optional().describe(description);
const customFields = z.record(z.string(), z.unknown()).optional();

export const zephyrSettings = {
  zephyr: z
    .strictObject({
      statuses: z
        .strictObject({
          passed: status('Default: Pass'),
          failed: status('Default: Fail'),
          flaky: status('For a pass that needed a retry. Default: as for passed'),
          skipped: status('Default: Not Executed'),
        })
        .optional()
        .describe("The project's execution status for each result"),
      cycleFolderId: z.int().min(1).optional().describe('The folder for published test cycles'),
      cycleCustomFields: customFields.describe('Custom field values for each test cycle'),
      executionCustomFields: customFields.describe('Custom field values for each execution'),
    })
    .optional()
    .describe('How runs are published to Zephyr Scale Cloud'),
};
