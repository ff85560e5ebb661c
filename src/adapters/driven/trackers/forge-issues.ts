import { causeMarkers, footer, LONGEST_TITLE, OWN_LABEL, sightingsIn } from '../../../domain/bugs/bug.js';
import { shortened, toMarkdown, type Block, type Prose } from '../../../domain/bugs/prose.js';
import { withoutMentions } from '../../../domain/markdown.js';
import { clip } from '../../../domain/text.js';
import type { BugTracker, TrackedBug, TrackerProject } from '../../../ports/bug-tracker.js';
import type { Git } from '../../../ports/git.js';
import type { Forge, Project } from '../http/forges.js';
import { replyWasLost, type Http, type Request } from '../http/http.js';
import type { Environment } from '../http/transport.js';
import { expand } from './parse-markdown.js';

const PAGE = 100;

/** Where GitHub's and GitLab's issue APIs differ. */
export interface IssueDialect<Issue> {
  forge(env: Environment): Forge;
  readonly tokenVariable: string;
  readonly longestBody: number;
  /** The last segment of the path of an issue's comments. */
  readonly comments: string;
  /** Lists open and closed issues, the newest first. */
  readonly newest: Request['query'];
  /** Lists, in pages, at least the issues that carry any of the markers. It may lag. */
  older(project: Project, markers: readonly string[]): readonly Request[];
  fields(title: string, body: string, labels: readonly string[], priority?: string): object;
  move(to: 'open' | 'declined'): Pick<Request, 'method' | 'json'>;
  /** Undefined for what is listed with issues but is none. */
  read(issue: Issue): (TrackedBug & { readonly body: string }) | undefined;
}

export interface ForgeOptions {
  readonly env: Environment;
  readonly http: Http;
  readonly git: Git;
  readonly project?: string;
}

export function forgeTracker<Issue>(dialect: IssueDialect<Issue>, options: ForgeOptions): BugTracker {
  const forge = dialect.forge(options.env);
  const { service, credential } = forge;
  const client = options.http.connect(service);
  const numberOf = (key: string): number => Number(key.slice(1));

  function markdown(prose: Prose, end: Block): string {
    const render = (kept: Prose): string => toMarkdown([...expand(kept), end]);
    return render(shortened(prose, (kept) => render(kept).length <= dialect.longestBody));
  }

  return {
    name: service.name,
    lacks: credential === 'token' ? [] : [dialect.tokenVariable],
    mayHaveWorked: replyWasLost,
    async open({ signal, progress }): Promise<TrackerProject> {
      const project = await forge.project(options.project, options.git);
      const issues = { path: `${project.path}/issues`, signal, progress };
      const at = (key: string, tail = ''): Request => ({ ...issues, path: `${issues.path}/${numberOf(key)}${tail}` });

      async function get(key: string): Promise<ReturnType<typeof dialect.read>> {
        const reply = await client.request({ ...at(key), accept: [404, 410] });
        const bug = reply.status < 300 ? dialect.read(reply.json<Issue>()) : undefined;
        // A transferred issue answers under its new number, which means another issue in this project.
        return bug?.key === key ? bug : undefined;
      }

      return {
        id: `${service.name.toLowerCase()}:${URL.parse(service.baseUrl)?.host}/${project.name}`,
        get,
        async find(fingerprints) {
          const listed = await client.json<Issue[]>({ ...issues, query: { ...dialect.newest, per_page: PAGE } });
          const older: Issue[] = [];
          for (const request of listed.length < PAGE ? [] : dialect.older(project, causeMarkers({ fingerprints }))) {
            const pages = client.pages<Issue[] | { items: Issue[] }>({ ...issues, ...request });
            for await (const page of pages) older.push(...(Array.isArray(page) ? page : page.items));
          }
          const bugs = [...older, ...listed].flatMap((issue) => dialect.read(issue) ?? []);
          const matches = bugs.filter((bug) => bug.fingerprints.some((one) => fingerprints.includes(one)));
          const distinct = new Map(matches.map((bug) => [bug.key, bug]));
          return [...distinct.values()].sort((a, b) => numberOf(a.key) - numberOf(b.key));
        },
        async create(report) {
          const title = clip(withoutMentions(report.title), LONGEST_TITLE);
          const body = markdown(report.body, footer(report.sightings, causeMarkers(report)));
          const json = dialect.fields(title, body, [OWN_LABEL, ...report.labels], report.priority);
          return dialect.read(await client.json<Issue>({ ...issues, method: 'POST', json }))!;
        },
        async sightings({ key }) {
          const texts = [(await get(key))?.body ?? ''];
          const comments = { ...at(key, `/${dialect.comments}`), query: { per_page: PAGE } };
          for await (const page of client.pages<{ body?: string }[]>(comments)) {
            texts.push(...page.map(({ body }) => body ?? ''));
          }
          return texts.flatMap(sightingsIn);
        },
        async comment({ key }, prose, sightings) {
          const json = { body: markdown(prose, footer(sightings)) };
          await client.request({ ...at(key, `/${dialect.comments}`), method: 'POST', json });
        },
        async move({ key }, to) {
          const reply = await client.request({ ...at(key), ...dialect.move(to), idempotent: true, accept: [403, 422] });
          return reply.status < 300 && (dialect.read(reply.json<Issue>())?.state === 'open') === (to === 'open');
        },
      };
    },
  };
}
