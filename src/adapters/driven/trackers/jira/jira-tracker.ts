import { causeMarker, fingerprintsIn, footer, sightingsIn } from '../../../../domain/bugs/bug.js';
import type { BugTracker, TrackedBug, TrackerProject } from '../../../../ports/bug-tracker.js';
import type { Work } from '../../../../ports/work.js';
import type { Workspace } from '../../../../ports/workspace.js';
import { replyWasLost } from '../../http/http.js';
import { toAdf } from './adf.js';
import { attachFiles } from './attachments.js';
import type { JiraConnection, JiraSession } from './connection.js';
import { fieldOf, issueFields, listAll, readCreateScreen, type JiraSettings } from './fields.js';

interface Status {
  readonly name?: string;
  readonly statusCategory?: { readonly key: string };
}

interface Issue {
  readonly id: string;
  readonly key: string;
  readonly fields: {
    readonly summary?: string;
    readonly labels?: readonly string[];
    readonly description?: unknown;
    readonly status?: Status;
    readonly resolution?: { readonly name: string } | null;
    readonly resolutiondate?: string | null;
    readonly statuscategorychangedate?: string | null;
  };
}

const API = '/rest/api/3';
const FIELDS = [
  'summary',
  'labels',
  'description',
  'status',
  'resolution',
  'resolutiondate',
  'statuscategorychangedate',
];
const DECLINED = /duplicate|won.?t|declined|rejected|cancel|not a bug|as designed/i;
/** Keys are read past the newest indexed one, so many at a time, until a whole batch is unused. */
const PROBE = { batch: 4, most: 100 };

export function createJiraTracker(
  connection: JiraConnection,
  settings: JiraSettings | undefined,
  workspace: Workspace,
): BugTracker {
  return {
    name: 'Jira',
    lacks: [...(settings ? [] : ['"jira.projectKey" in the config']), ...connection.lacks],
    mayHaveWorked: replyWasLost,
    open: async (work) => openProject(await connection.signIn(work.signal), settings!, workspace, work),
  };
}

async function openProject(
  { client, site }: JiraSession,
  settings: JiraSettings,
  workspace: Workspace,
  work: Work,
): Promise<TrackerProject> {
  const { projectKey } = settings;
  const screen = await readCreateScreen(client, settings, work);
  const issuePath = (key: string): string => `${API}/issue/${encodeURIComponent(key)}`;
  const numberOf = ({ key }: { key: string }): number => Number(key.slice(key.lastIndexOf('-') + 1));

  function tracked({ id, key, fields }: Issue): TrackedBug {
    const done = fields.status?.statusCategory?.key === 'done';
    const closedAt = fields.resolutiondate ?? fields.statuscategorychangedate;
    return {
      id,
      key,
      url: site.includes('/ex/jira/') ? undefined : `${site}/browse/${key}`,
      title: fields.summary ?? key,
      state: !done
        ? 'open'
        : DECLINED.test(`${fields.resolution?.name} ${fields.status?.name}`)
          ? 'declined'
          : 'closed',
      closedAt: done && closedAt ? Date.parse(closedAt) : undefined,
      fingerprints: [...new Set(fingerprintsIn(JSON.stringify([fields.labels, fields.description])))],
    };
  }

  async function read(key: string): Promise<Issue | undefined> {
    const query = { fields: FIELDS.join(',') };
    const reply = await client.request({ ...work, path: issuePath(key), query, accept: [403, 404] });
    return reply.status < 300 ? reply.json<Issue>() : undefined;
  }

  async function search(jql: string, maxResults: number): Promise<Issue[]> {
    const json = { jql: `project = "${projectKey}" ${jql}`, fields: FIELDS, maxResults };
    const request = { ...work, method: 'POST', path: `${API}/search/jql`, json, idempotent: true } as const;
    return (await client.json<{ issues?: Issue[] }>(request)).issues ?? [];
  }

  /** Search trails writes by up to minutes, but keys are given out in order and reading by key never lags. */
  async function unindexedAfter(newest: number): Promise<Issue[]> {
    const issues: Issue[] = [];
    for (let first = newest + 1; first <= newest + PROBE.most; first += PROBE.batch) {
      const batch = await Promise.all(
        Array.from({ length: PROBE.batch }, (_, i) => read(`${projectKey}-${first + i}`)),
      );
      if (!batch.some(Boolean)) break;
      issues.push(...batch.flatMap((issue) => issue ?? []));
    }
    return issues;
  }

  return {
    id: `jira:${URL.parse(site)?.host}/${projectKey}`,
    async get(key) {
      const issue = await read(key);
      return issue && tracked(issue);
    },
    async find(fingerprints) {
      // Markers are hex digits and the project key is checked, so no test's text ever reaches JQL.
      const markers = fingerprints.map(causeMarker);
      const marked = fieldOf(screen, 'labels')
        ? `labels in (${markers.map((marker) => `"${marker}"`).join(', ')})`
        : `(${markers.map((marker) => `description ~ "\\"${marker}\\""`).join(' OR ')})`;
      // In this order, an issue that is indexed meanwhile is found twice rather than never.
      const newest = await search('ORDER BY created DESC', 1);
      const [indexed, recent] = await Promise.all([
        search(`AND ${marked} ORDER BY created DESC`, 50),
        unindexedAfter(Math.max(0, ...newest.map(numberOf))),
      ]);
      const bugs = new Map([...newest, ...indexed, ...recent].map((issue) => [issue.id, tracked(issue)]));
      return [...bugs.values()]
        .filter((bug) => bug.fingerprints.some((one) => fingerprints.includes(one)))
        .sort((a, b) => Number(a.id) - Number(b.id));
    },
    async create(report) {
      const json = { fields: issueFields(report, screen, settings, work) };
      const { id, key } = await client.json<Issue>({ ...work, method: 'POST', path: `${API}/issue`, json });
      return { ...tracked({ id, key, fields: { summary: report.title } }), fingerprints: report.fingerprints };
    },
    attach: ({ key }, paths) => attachFiles({ client, workspace, work }, key, paths),
    async sightings({ key }) {
      const [issue, comments] = await Promise.all([
        read(key),
        listAll(client, `${issuePath(key)}/comment`, ['comments'], work),
      ]);
      return sightingsIn(JSON.stringify([issue?.fields.description, comments]));
    },
    async comment({ key }, prose, sightings) {
      const json = { body: toAdf(prose, footer(sightings)) };
      await client.request({ ...work, method: 'POST', path: `${issuePath(key)}/comment`, json });
    },
    async move({ key }, to) {
      const path = `${issuePath(key)}/transitions`;
      const { transitions = [] } = await client.json<{ transitions?: (Status & { id: string; to?: Status })[] }>({
        ...work,
        path,
      });
      const into = (category: string): typeof transitions =>
        transitions.filter((transition) => transition.to?.statusCategory?.key === category);
      const choices = to === 'open' ? [...into('new'), ...into('indeterminate')] : into('done');
      const fitting = to === 'open' ? /re-?open/i : DECLINED;
      const choice = choices.find(({ name, to }) => fitting.test(`${name} ${to?.name}`)) ?? choices[0];
      if (!choice) return false;
      const json = { transition: { id: choice.id } };
      return (await client.request({ ...work, method: 'POST', path, json, accept: [400, 403, 409, 422] })).status < 300;
    },
    async link(bug, earlier) {
      const json = { type: { name: 'Relates' }, inwardIssue: { key: bug.key }, outwardIssue: { key: earlier.key } };
      // Linking twice makes one link. A site may have linking off, and then the address in the text has to do.
      const accept = [400, 401, 403, 404];
      await client.request({ ...work, method: 'POST', path: `${API}/issueLink`, json, idempotent: true, accept });
    },
  };
}
