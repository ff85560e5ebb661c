import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { sharedPath } from '../support/needs.js';

const contracts = new Map();

/** The vendor's OpenAPI file, or undefined where ../shared is absent. */
async function loadContract(name: string) {
  const file = sharedPath(`apis/${name}.openapi.json`);
  if (!existsSync(file)) {
    process.stderr.write(`Requests are not validated: ../shared/apis/${name}.openapi.json is absent\n`);
    return undefined;
  }
  const { OpenAPIBackend } = await import('openapi-backend');
  const { default: addFormats } = await import('ajv-formats');
  const definition = JSON.parse(readFileSync(file, 'utf8'));
  const options = {
    quick: true,
    coerceTypes: true,
    ajvOpts: { logger: false },
    customizeAjv: (ajv) => addFormats(ajv),
  };
  return new OpenAPIBackend({ definition, ...options }).init();
}

function breachOf(contract, { method, path, search, headers, body, form }) {
  const request = { method, path, headers, query: search.slice(1), body };
  if (!contract.matchOperation(request)) return 'no such operation';
  if (form) return undefined;
  const { errors } = contract.validateRequest(request);
  return errors?.map((error) => `${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`).join('; ');
}

function compile([route, handle]) {
  const pattern = route.replace(/\{(\w+)\*\}/g, '(?<$1>.+)').replace(/\{(\w+)\}/g, '(?<$1>[^/]+)');
  return { pattern: new RegExp(`^${pattern}$`), handle };
}

async function readRequest(incoming, origin: string, prefix: RegExp) {
  const url = new URL(incoming.url, origin);
  const raw = await buffer(incoming);
  const { method, headers } = incoming;
  const type = headers['content-type'] ?? '';
  const path = url.pathname.replace(prefix, '');
  return {
    method,
    url,
    path,
    route: `${method} ${path}`,
    search: url.search,
    query: Object.fromEntries(url.searchParams),
    headers,
    text: raw.toString(),
    body: type.includes('json') && raw.length > 0 ? JSON.parse(raw.toString()) : undefined,
    form: type.includes('multipart')
      ? await new Response(raw, { headers: { 'content-type': type } }).formData()
      : undefined,
  };
}

/**
 * A service on loopback.
 *
 * `routes` maps "GET /things/{id}" ("{rest*}" spans slashes) to a handler. A handler gets the request (`params`, `query`,
 * `headers`, `body`, `form`, `url`) and returns `{ status?, headers?, json? | body? }`. `guard` may answer first, as with
 * a 401. `prefix` is cut from paths before they are matched. Requests that break the `contract` ("jira", "github",
 * "gitlab" or "zephyr") get a 400, and make `close` throw.
 */
export async function startStandIn({ contract: name, routes = {}, guard, prefix = /^/, latencyMs = 0 } = {}) {
  if (name && !contracts.has(name)) contracts.set(name, loadContract(name));
  const contract = await contracts.get(name);
  const table = Object.entries(routes).map(compile);
  const faults = [];
  let open = 0;

  async function answer(request) {
    const refusal = await guard?.(request);
    if (refusal) return refusal;
    const entry = table.find(({ pattern }) => pattern.test(request.route));
    if (!entry) return { status: 404, json: { message: 'Not Found' } };
    const groups = Object.entries(entry.pattern.exec(request.route).groups ?? {});
    request.params = Object.fromEntries(groups.map(([key, value]) => [key, decodeURIComponent(value)]));
    return entry.handle(request);
  }

  async function serve(incoming, response) {
    const request = await readRequest(incoming, standIn.url, prefix);
    standIn.requests.push(request);
    if (standIn.latencyMs > 0) await sleep(standIn.latencyMs);
    // Paths under "/_" are outside the vendor's API: download hosts, Jira's tenant lookup.
    const breach = contract && !request.path.startsWith('/_') && breachOf(contract, request);
    if (breach) throw new Error(`${request.route}${request.search} breaks the contract: ${breach}`);

    const fault = faults.find(({ matches, times }) => times > 0 && matches(request));
    if (fault) fault.times--;
    const handled = !fault || fault.cut || fault.afterHandling ? await answer(request) : undefined;
    if (fault?.hang) return;
    if (fault?.drop) return response.destroy();
    const {
      status = 200,
      headers = {},
      json,
      body = json === undefined ? '' : JSON.stringify(json),
    } = fault && !fault.cut ? fault : handled;
    const bytes = Buffer.from(body);
    const type = json === undefined ? {} : { 'content-type': 'application/json' };
    response.writeHead(status, { ...type, 'content-length': bytes.length, ...headers });
    if (fault?.cut) response.write(bytes.subarray(0, bytes.length >> 1), () => response.destroy());
    else response.end(bytes);
  }

  const server = createServer((incoming, response) => {
    standIn.mostAtOnce = Math.max(standIn.mostAtOnce, ++open);
    response.on('close', () => open--);
    serve(incoming, response).catch((error) => {
      if (error.code === 'ECONNRESET') return;
      standIn.violations.push(error.message);
      response.writeHead(400).end(JSON.stringify({ message: error.message }));
    });
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));

  const standIn = {
    url: `http://127.0.0.1:${server.address().port}`,
    requests: [],
    violations: [],
    latencyMs,
    mostAtOnce: 0,
    /** The requests whose "METHOD /path" matches. */
    seen: (pattern: RegExp) => standIn.requests.filter(({ route }) => pattern.test(route)),
    /**
     * Spoils the next `times` (1) requests that match a pattern on "METHOD /path", or a predicate. A fault is a reply
     * (`status`, `headers`, `json`), `drop` (the connection), `hang`, or `cut` (half the real body). With
     * `afterHandling` the request takes effect first: a lost reply.
     */
    fail(match, fault) {
      const matches = typeof match === 'function' ? match : ({ route }) => match.test(route);
      faults.push({ times: 1, ...fault, matches });
    },
    heal: () => void faults.splice(0),
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
      if (standIn.violations.length > 0) throw new Error(standIn.violations.join('\n'));
    },
  };
  return standIn;
}

/** One page of a list, as GitHub and GitLab give it. `wrap` puts the items in an envelope. */
export function linkedPage({ url, query }, items: unknown[], wrap = (page) => page) {
  const size = Math.min(Number(query.per_page ?? 20), 100);
  const page = Number(query.page ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', String(page + 1));
  const headers = page * size < items.length ? { link: `<${next}>; rel="next"` } : {};
  return { headers, json: wrap(items.slice((page - 1) * size, page * size)) };
}
