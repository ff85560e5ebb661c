import * as z from 'zod';
import type { Setup } from '../setup.js';

const location = z.string().min(1);
const runPer = z.enum(['file', 'folder']).optional();

const place = z.strictObject({
  path: location.describe('A file, folder or glob'),
  suite: z.string().min(1).optional().describe('The suite whose history these reports join'),
  runPer: runPer.describe('As the top-level setting, for this path'),
});

const name = z.string().min(1).optional();

const ci = z.strictObject({
  provider: z
    .enum(['gitlab', 'github'])
    .optional()
    .describe('Default: the one whose token is set, or that hosts the git remote'),
  project: name.describe('The GitLab project or GitHub repository. Default: that of CI or the git remote'),
  branch: name.describe("Fetch only this branch's builds"),
  workflow: name.describe('GitHub: fetch only this workflow, by file name or id'),
  artifacts: name.describe(
    'GitHub: the artifacts that hold reports, such as "junit-*". Default: judged by name and size',
  ),
  suite: name.describe('The suite whose history the runs join'),
  builds: z.int().min(1).max(10_000).optional().describe('How many builds a sync looks back. Default: 300'),
  concurrency: z.int().min(1).max(64).optional().describe('Requests at a time. Default: 16'),
});

export const sourceSettings = {
  reports: z
    .union([location, z.array(z.union([location, place]))])
    .optional()
    .describe('Files, folders or globs that hold test reports. Default: the usual report folders'),
  runPer: runPer.describe(
    'Makes each report file, or each folder in a report folder, one run. Default: worked out from the reports',
  ),
  dateOrder: z
    .enum(['dmy', 'mdy', 'ymd'])
    .optional()
    .describe('How to read a date such as 01-02-26 in a report’s path. Default: the order that fits the names best'),
  ci: z
    .union([z.literal(false), ci])
    .optional()
    .describe('The CI service to fetch runs from, or false for none. Default: the one whose token is set'),
};

/** The CI services that may hold the project's runs. Which one does is settled later, by the git remote. */
export function ciProviders({ config: { ci }, env }: Setup): ('gitlab' | 'github')[] {
  if (ci === false) return [];
  if (ci?.provider) return [ci.provider];
  const tokens = { gitlab: env.GITLAB_TOKEN, github: env.GITHUB_TOKEN ?? env.GH_TOKEN };
  const all = ['gitlab', 'github'] as const;
  const withToken = all.filter((provider) => tokens[provider]);
  return withToken.length === 0 && ci ? [...all] : withToken;
}

export function hasRemoteSource(setup: Setup): boolean {
  return ciProviders(setup).length > 0;
}
