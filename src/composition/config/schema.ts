import * as z from 'zod';
import { dataSettings } from './data.js';
import { sourceSettings } from './sources.js';
import { storeSettings } from './store.js';
import { suiteSettings } from './suites.js';
import { trackerSettings } from './trackers.js';
import { verdictSettings } from './verdicts.js';
import { zephyrSettings } from './zephyr.js';

export const configSchema = z.strictObject({
  $schema: z.string().optional().describe('Where editors find this schema'),
  ...suiteSettings,
  ...sourceSettings,
  ...verdictSettings,
  ...trackerSettings,
  ...dataSettings,
  ...zephyrSettings,
  ...storeSettings,
  quarantineFile: z.string().optional().describe('The list of quarantined tests. Default: whyred.quarantine.json'),
});

export type Config = z.output<typeof configSchema>;
