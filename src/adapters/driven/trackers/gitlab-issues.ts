import { fingerprintsIn, OWN_LABEL } from '../../../domain/bugs/bug.js';
import { clip } from '../../../domain/text.js';
import type { BugTracker } from '../../../ports/bug-tracker.js';
import { gitlab } from '../http/forges.js';
import { forgeTracker, type ForgeOptions, type IssueDialect } from './forge-issues.js';

interface Issue {
  readonly iid: number;
  readonly web_url: string;
  readonly title: string;
  readonly description?: string | null;
  readonly state: 'opened' | 'closed';
  readonly closed_at?: string | null;
  readonly moved_to_id?: number | null;
  readonly _links?: { readonly closed_as_duplicate_of?: string | null };
}

const LONGEST_LABEL = 255;

const dialect: IssueDialect<Issue> = {
  forge: gitlab,
  tokenVariable: 'GITLAB_TOKEN',
  longestBody: 1_000_000,
  comments: 'notes',
  newest: { state: 'all', order_by: 'created_at', sort: 'desc' },
  older: () => [{ query: { state: 'all', labels: OWN_LABEL, per_page: 100 } }],
  fields: (title, description, labels, priority) => ({
    title,
    description,
    labels: [...labels, ...(priority ? [`priority::${priority.toLowerCase()}`] : [])]
      .map((label) => clip(label.replaceAll(',', ' '), LONGEST_LABEL))
      .join(','),
  }),
  move: (to) => ({ method: 'PUT', json: { state_event: to === 'open' ? 'reopen' : 'close' } }),
  read: ({ iid, web_url, title, description, state, closed_at, moved_to_id, _links }) => ({
    key: `#${iid}`,
    url: web_url,
    title,
    body: description ?? '',
    state: state === 'opened' ? 'open' : moved_to_id || _links?.closed_as_duplicate_of ? 'declined' : 'closed',
    closedAt: closed_at ? Date.parse(closed_at) : undefined,
    fingerprints: fingerprintsIn(description ?? ''),
  }),
};

export function createGitLabIssues(options: ForgeOptions): BugTracker {
  return forgeTracker(dialect, options);
}
