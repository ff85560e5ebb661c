import * as z from 'zod';
import { RUNNERS } from '../../domain/suite.js';

/** Timers overflow past 24.8 days. */
const LONGEST_TIMEOUT_SECONDS = 7 * 24 * 3600;

const variables = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));
const capabilities = z.record(z.string(), z.unknown());

const profile = z.strictObject({
  env: variables.optional().describe("Environment variables, laid over the suite's"),
  args: z.array(z.string()).optional().describe("Arguments added to the suite's command"),
  capabilities: capabilities.optional().describe("Appium capabilities, laid over the suite's"),
});

const appium = z.strictObject({
  url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('A running Appium server. Default: one is started for each run'),
  command: z.string().min(1).optional().describe('The command that starts the server. Default: appium'),
  capabilities: capabilities.optional().describe('The capabilities of the session'),
});

const suite = z
  .strictObject({
    name: z.string().min(1).describe('The name that tools and commands use'),
    command: z
      .string()
      .trim()
      .min(1)
      .optional()
      .describe("The shell command that runs the suite. Default: the runner's own"),
    runner: z
      .enum(RUNNERS)
      .optional()
      .describe(
        'The adapter that drives the command. Default: "command" with a junitReport or grepFlag, else the runner that the command names',
      ),
    cwd: z.string().optional().describe("Where the command runs. Default: the config's folder"),
    junitReport: z
      .string()
      .min(1)
      .optional()
      .describe('The report that it writes: a file, folder or glob, relative to cwd'),
    grepFlag: z.string().optional().describe('The flag that takes a filter; one ending in "=" joins its value'),
    timeoutSeconds: z.number().positive().max(LONGEST_TIMEOUT_SECONDS).optional().describe('Default 600'),
    setup: z
      .string()
      .min(1)
      .optional()
      .describe('The shell command that readies a fresh checkout for bisecting, such as "npm ci"'),
    env: variables.optional().describe('Environment variables for the suite'),
    profiles: z
      .record(z.string(), profile)
      .optional()
      .describe('Named sets of variables and arguments, such as staging or a device'),
    appium: appium.optional().describe('The Appium server and capabilities that the suite needs'),
  })
  .refine(({ command, runner = 'command' }) => command !== undefined || runner !== 'command', {
    path: ['command'],
    message: 'A suite needs a "command" or a "runner"',
  });

export type SuiteConfig = z.output<typeof suite>;

export const suiteSettings = {
  suites: z
    .array(suite)
    .refine((suites) => new Set(suites.map(({ name }) => name)).size === suites.length, 'Two suites have the same name')
    .optional()
    .describe('Suites that whyred may run. Default: the detected ones'),
};
