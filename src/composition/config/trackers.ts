import * as z from 'zod';
import { TRACKER_KINDS, type TrackerKind } from '../../application/bugs/index.js';
import type { Setup } from '../setup.js';

export const trackerSettings = {
  tracker: z
    .enum([...TRACKER_KINDS, 'drafts'])
    .optional()
    .describe('Where bugs are filed. Until it is set up, they are saved as drafts. Default: jira'),
  jira: z
    .strictObject({
      projectKey: z
        .string()
        .trim()
        .regex(/^[A-Za-z]\w*$/, 'must be a project key, such as QA')
        .describe('The key of the project that takes the bugs'),
      issueType: z.string().min(1).optional().describe('The name or id of the issue type. Default: Bug'),
      fields: z
        .record(z.string(), z.unknown())
        .optional()
        .describe('Values for other fields, by name or id, such as those that the project requires'),
    })
    .optional()
    .describe('Jira Cloud. Its address and credentials come from JIRA_BASE_URL, JIRA_EMAIL and JIRA_API_TOKEN'),
  bugs: z
    .strictObject({
      project: z
        .string()
        .min(1)
        .optional()
        .describe('The GitHub repository or GitLab project that takes the bugs. Default: that of CI or the git remote'),
      labels: z.array(z.string().min(1)).optional().describe('Labels for every bug'),
      reopen: z
        .boolean()
        .optional()
        .describe('Whether a closed bug that comes back is reopened, or followed by a linked one. Default: true'),
    })
    .optional()
    .describe('How bugs are filed'),
};

export function trackerKind({ config: { tracker } }: Setup): TrackerKind {
  return tracker === 'github' || tracker === 'gitlab' ? tracker : 'jira';
}
