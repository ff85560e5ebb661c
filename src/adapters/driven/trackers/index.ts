export { createGitHubIssues } from './github-issues.js';
export { createGitLabIssues } from './gitlab-issues.js';
export { connectJira } from './jira/connection.js';
export { createJiraTracker } from './jira/jira-tracker.js';
