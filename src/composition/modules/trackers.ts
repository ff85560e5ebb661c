import { HTTP } from '../../adapters/driven/http/http.js';
import { checkTracker } from '../../application/bugs/check-tracker.js';
import { FILING_POLICY } from '../../application/bugs/file-bug.js';
import { BUG_TRACKER, DRAFTS } from '../../ports/bug-tracker.js';
import { GIT } from '../../ports/git.js';
import { HEALTH_CHECKS } from '../../ports/health-check.js';
import { feature } from '../feature.js';

export const trackers = feature((provide, { config, env, workspace }) => {
  const { tracker = 'jira', jira, bugs = {} } = config;

  provide(FILING_POLICY, {}, () => ({ reopen: bugs.reopen ?? true, labels: bugs.labels ?? [], leaseMs: 20_000 }));

  provide(DRAFTS, {}, async () => (await import('../../adapters/driven/trackers/drafts.js')).createDrafts(workspace));

  provide(BUG_TRACKER, { http: HTTP, git: GIT, drafts: DRAFTS }, async ({ http, git, drafts }) => {
    if (tracker === 'drafts') return drafts;
    const adapters = await import('../../adapters/driven/trackers/index.js');
    if (tracker === 'jira') {
      const settings = jira && {
        ...jira,
        projectKey: jira.projectKey.toUpperCase(),
        issueType: jira.issueType ?? 'Bug',
      };
      return adapters.createJiraTracker(adapters.connectJira(http, env), settings, workspace);
    }
    const create = tracker === 'github' ? adapters.createGitHubIssues : adapters.createGitLabIssues;
    return create({ env, http, git, project: bugs.project });
  });

  provide(HEALTH_CHECKS, { tracker: BUG_TRACKER, drafts: DRAFTS }, (deps) =>
    checkTracker(deps, config.tracker !== undefined || jira !== undefined),
  );
});
