import { createHttp } from '../../src/adapters/driven/http/client.js';
import * as adapters from '../../src/adapters/driven/trackers/index.js';
import { digest } from '../../src/domain/bugs/bug.js';
import { paragraph } from '../../src/domain/bugs/prose.js';
import { startGitHubIssues, startGitLabIssues } from '../fakes/issue-servers.js';
import { startJira } from '../fakes/jira-server.js';

const http = createHttp({ backoffMs: 1 });
const forge = (create) => (env) => create({ env, http, project: 'acme/shop' });

/** Each service's stand-in, and how to connect its real adapter. */
export const SERVICES = {
  Jira: {
    start: startJira,
    connect: (env, { workspace, ...settings } = {}) =>
      adapters.createJiraTracker(
        adapters.connectJira(http, env),
        { projectKey: 'QA', issueType: 'Bug', ...settings },
        workspace,
      ),
  },
  GitHub: { start: startGitHubIssues, connect: forge(adapters.createGitHubIssues) },
  GitLab: { start: startGitLabIssues, connect: forge(adapters.createGitLabIssues) },
};

export function bugReport({ cause = 'cause', run = 'run 1', ...overrides } = {}) {
  return {
    fingerprints: [cause].flat().map((name) => digest(name)),
    title: `Bug of ${cause}`,
    body: [paragraph('It fails.')],
    recurrence: [paragraph(`Also seen in ${run}.`)],
    labels: [],
    tests: ['Cart::totals'],
    attachments: [],
    sightings: [digest(run)],
    seenAt: Date.now(),
    ...overrides,
  };
}
