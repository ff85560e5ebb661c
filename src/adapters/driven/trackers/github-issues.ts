import { fingerprintsIn } from '../../../domain/bugs/bug.js';
import { clip } from '../../../domain/text.js';
import type { BugTracker } from '../../../ports/bug-tracker.js';
import { github } from '../http/forges.js';
import { forgeTracker, type ForgeOptions, type IssueDialect } from './forge-issues.js';

interface Issue {
  readonly number: number;
  readonly html_url: string;
  readonly title: string;
  readonly body?: string | null;
  readonly state: 'open' | 'closed';
  readonly state_reason?: string | null;
  readonly closed_at?: string | null;
  readonly pull_request?: object;
}

const LONGEST_LABEL = 50;
/** A search takes five ORs at most. */
const TERMS_PER_SEARCH = 6;

const dialect: IssueDialect<Issue> = {
  forge: github,
  tokenVariable: 'GITHUB_TOKEN',
  longestBody: 65_536,
  comments: 'comments',
  newest: { state: 'all', sort: 'created', direction: 'desc' },
  // Labels vanish without push access, so the marker is looked for in the body.
  older: ({ name }, markers) =>
    Array.from({ length: Math.ceil(markers.length / TERMS_PER_SEARCH) }, (_, index) => {
      const terms = markers.slice(index * TERMS_PER_SEARCH, (index + 1) * TERMS_PER_SEARCH).map((term) => `"${term}"`);
      return {
        path: '/search/issues',
        query: { q: `repo:${name} is:issue in:body ${terms.join(' OR ')}`, per_page: 100 },
      };
    }),
  fields: (title, body, labels, priority) => ({
    title,
    body,
    labels: [...labels, ...(priority ? [`priority: ${priority.toLowerCase()}`] : [])].map((label) =>
      clip(label.replaceAll(',', ' '), LONGEST_LABEL),
    ),
  }),
  move: (to) => ({
    method: 'PATCH',
    json:
      to === 'open' ? { state: 'open', state_reason: 'reopened' } : { state: 'closed', state_reason: 'not_planned' },
  }),
  read: ({ number, html_url, title, body, state, state_reason, closed_at, pull_request }) =>
    pull_request
      ? undefined
      : {
          key: `#${number}`,
          url: html_url,
          title,
          body: body ?? '',
          state: state === 'closed' && /not_planned|duplicate/.test(state_reason ?? '') ? 'declined' : state,
          closedAt: closed_at ? Date.parse(closed_at) : undefined,
          fingerprints: fingerprintsIn(body ?? ''),
        },
};

export function createGitHubIssues(options: ForgeOptions): BugTracker {
  return forgeTracker(dialect, options);
}
