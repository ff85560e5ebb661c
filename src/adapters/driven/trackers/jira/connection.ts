import { WhyredError } from '../../../../domain/errors.js';
import { baseOf, isLoopback } from '../../http/address.js';
import type { Http, HttpClient, Service } from '../../http/http.js';
import type { Environment } from '../../http/transport.js';

const VARIABLES = ['JIRA_BASE_URL', 'JIRA_EMAIL', 'JIRA_API_TOKEN'];
const GATEWAY = 'https://api.atlassian.com';
const RENEW =
  'Set JIRA_EMAIL and JIRA_API_TOKEN to an account and its unexpired API token. A scoped token needs read:jira-user, read:jira-work and write:jira-work.';

export interface JiraSession {
  /** Paths start with "/rest/api/3". */
  readonly client: HttpClient;
  /** Where people browse issues. */
  readonly site: string;
}

export interface JiraConnection {
  /** The variables that are not set. */
  readonly lacks: readonly string[];
  /** Proves the token first, because Jira answers most requests with a bad one as if no issue existed. */
  signIn(signal?: AbortSignal): Promise<JiraSession>;
}

export function connectJira(http: Http, env: Environment): JiraConnection {
  const [address = '', email, token] = VARIABLES.map((name) => env[name]?.trim());
  const service: Service = {
    name: 'Jira',
    // What people copy from the browser has a page's path.
    baseUrl: address.replace(/(?<=\.atlassian\.net)\/.*|\/rest\/api\/\d\/?$|\/$/, ''),
    addressVariable: 'JIRA_BASE_URL',
    headers: { authorization: `Basic ${Buffer.from(`${email}:${token}`).toString('base64')}` },
    remedies: {
      401: RENEW,
      403: 'Give the account the Browse Projects, Create Issues and Add Comments permissions in the project.',
      404: 'Check JIRA_BASE_URL and the project key, and that the account can see the project.',
    },
  };
  const atSite = http.connect(service);
  let accepted = atSite;

  async function accepts(client: HttpClient, signal?: AbortSignal): Promise<boolean> {
    const reply = await client.request({ path: '/rest/api/3/myself', accept: [401, 403], signal });
    if (reply.status >= 400 || /FAILED|DENIED/.test(reply.headers['x-seraph-loginreason'] ?? '')) return false;
    return reply.json<{ accountId?: string }>().accountId !== undefined;
  }

  /** Scoped tokens work only at Atlassian's gateway. What is meant for loopback stays on it. */
  async function atGateway(signal?: AbortSignal): Promise<HttpClient | undefined> {
    const reply = await http
      .connect({ ...service, headers: {} })
      .request({ path: '/_edge/tenant_info', accept: [401, 403, 404], signal });
    const cloudId = /"cloudId"\s*:\s*"([\w-]+)"/.exec(reply.text)?.[1];
    const site = baseOf(service);
    if (cloudId === undefined) return undefined;
    return http.connect({ ...service, baseUrl: `${isLoopback(site) ? site.origin : GATEWAY}/ex/jira/${cloudId}` });
  }

  return {
    lacks: VARIABLES.filter((name) => !env[name]),
    async signIn(signal) {
      if (!(await accepts(accepted, signal))) {
        const other = accepted === atSite ? await atGateway(signal) : atSite;
        if (!other || !(await accepts(other, signal))) {
          throw new WhyredError('config', 'Jira refused the credentials (401).', RENEW);
        }
        accepted = other;
      }
      return { client: accepted, site: service.baseUrl };
    },
  };
}
