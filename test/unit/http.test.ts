import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createHttp } from '../../src/adapters/driven/http/client.js';
import { github, gitlab } from '../../src/adapters/driven/http/forges.js';
import { requestedWaitMs, serviceMessage } from '../../src/adapters/driven/http/refusals.js';
import { linkedPage, startStandIn } from '../fakes/stand-in.js';
import { describeWithShared } from '../support/needs.js';
import { scratch } from '../support/scratch.js';

const TOKEN = 'plain-credential-value';
let service, cdn;

beforeEach(async () => {
  cdn = await startStandIn({ routes: { 'GET /blob': () => ({ body: 'x'.repeat(100_000) }) } });
  service = await startStandIn({
    routes: {
      'GET /api/thing': () => ({ json: { id: 1 } }),
      'POST /api/thing': ({ body, form }) => ({ status: 201, json: body ?? { name: form.get('file').name } }),
      'GET /api/list': (request) => linkedPage(request, [1, 2, 3, 4, 5]),
      'GET /api/file': () => ({ status: 302, headers: { location: `${cdn.url}/blob` } }),
    },
  });
});
afterEach(() => Promise.all([service.close(), cdn.close()]));

function connect(overrides = {}, options = {}) {
  return createHttp({ backoffMs: 1, ...options }).connect({
    name: 'Acme',
    baseUrl: `${service.url}/api/`,
    addressVariable: 'ACME_URL',
    headers: { 'Private-Token': TOKEN },
    remedies: { 401: 'Renew it.' },
    ...overrides,
  });
}
const get = { path: '/thing' };
const post = { method: 'POST', path: '/thing', json: { a: 1 } };
const caught = (promise) =>
  promise.then(
    () => Promise.reject(new Error('did not fail')),
    (error) => error,
  );

describe('retries', () => {
  it.each([{ status: 503 }, { status: 429 }, { drop: true }, { cut: true }])(
    'repeats a read after %j',
    async (fault) => {
      service.fail(/thing/, { ...fault, times: 2 });
      expect(await connect().json(get)).toEqual({ id: 1 });
      expect(service.requests).toHaveLength(3);
    },
  );

  it.each([{ status: 502 }, { drop: true }, { cut: true }])('never repeats a POST after %j', async (fault) => {
    service.fail(/thing/, fault);
    expect(await caught(connect().json(post))).toMatchObject({ replyLost: true });
    expect(service.requests).toHaveLength(1);
  });

  it('times out on a silent service', async () => {
    service.fail(/thing/, { hang: true });
    expect(await caught(connect({}, { timeoutMs: 200 }).json(post))).toMatchObject({ replyLost: true });
  });

  it('repeats a throttled upload', async () => {
    service.fail(/thing/, { status: 403, headers: { 'retry-after': '0' } });
    const form = new FormData();
    form.append('file', new Blob(['png']), 'a.png');
    expect(await connect().json({ method: 'POST', path: '/thing', form })).toEqual({ name: 'a.png' });
  });

  it('gives up at once on a long wait, and says how long', async () => {
    service.fail(/thing/, { status: 429, headers: { 'retry-after': '3600' } });
    expect(await caught(connect().json(post))).toMatchObject({ replyLost: false, remedy: 'Try again in 1 h 0 min.' });
  });

  it('stops waiting when cancelled', async () => {
    service.fail(/thing/, { status: 429, headers: { 'retry-after': '60' } });
    const control = new AbortController();
    const request = { ...get, signal: control.signal, progress: () => control.abort() };
    expect(await caught(connect().json(request))).toMatchObject({ kind: 'cancelled' });
    expect(service.requests).toHaveLength(1);
  });

  it.each([
    [429, { 'retry-after': 'Thu, 01 Jan 2026 00:00:07 GMT' }, '', 7000],
    [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1767225605' }, '', 5000],
    [429, { 'ratelimit-reset': '1767225609' }, '', 9000],
    [429, { 'x-ratelimit-reset': '2026-01-01T00:01Z' }, '', 60_000],
    [403, { 'x-ratelimit-remaining': '90', 'x-ratelimit-reset': '1767229000' }, 'a secondary rate limit', 60_000],
    [403, { 'x-ratelimit-remaining': '90', 'x-ratelimit-reset': '1767229000' }, 'Forbidden', undefined],
  ])('reads the wait of %i %j', (status, headers, text, wait) => {
    expect(requestedWaitMs({ status, text, headers: { date: 'Thu, 01 Jan 2026 00:00:00 GMT', ...headers } })).toBe(
      wait,
    );
  });
});

describe('credentials', () => {
  it('downloads through a redirect without them, and starts again after a cut', async () => {
    const file = join(scratch(), 'out');
    cdn.fail(/blob/, { cut: true });
    await connect().download({ path: '/file' }, file);
    expect(readFileSync(file)).toHaveLength(100_000);
    expect(service.requests[0].headers['private-token']).toBe(TOKEN);
    expect(JSON.stringify(cdn.requests.map(({ headers }) => headers))).not.toContain(TOKEN);
  });

  it('leaves no file after a download that is too large', async () => {
    const file = join(scratch(), 'out');
    await expect(connect().download({ path: '/file', maxBytes: 1000 }, file)).rejects.toThrow('1,000 bytes');
    expect(existsSync(file)).toBe(false);
  });

  it('follows pages, but not to another origin', async () => {
    const all = async () => {
      const pages = [];
      for await (const page of connect().pages({ path: '/list', query: { per_page: 2 } })) pages.push(page);
      return pages;
    };
    expect(await all()).toEqual([[1, 2], [3, 4], [5]]);
    service.fail(/list/, { json: [], headers: { link: `<${cdn.url}/blob>; rel="next"` } });
    await expect(all()).rejects.toThrow('must not go');
    service.fail(/thing/, { status: 307, headers: { location: `${cdn.url}/blob` } });
    await expect(connect().json(post)).rejects.toThrow('does not follow');
    expect(cdn.requests).toEqual([]);
  });

  it('keeps them out of errors that echo them', async () => {
    service.fail(/./, { status: 401, json: { message: `bad ${TOKEN} at /api/hook-path` }, times: 2 });
    const error = await caught(connect().json(get));
    expect(error).toMatchObject({ status: 401, remedy: 'Renew it.', message: expect.stringContaining('bad [masked]') });
    const webhook = connect({ baseUrl: `${service.url}/api/hook-path`, secretAddress: true });
    expect((await caught(webhook.request({ method: 'POST' }))).message).not.toContain('hook-path');
  });

  it('requires HTTPS, and goes through the proxy', async () => {
    const tunnels = [];
    const proxy = createServer().on('connect', (request, socket) => {
      tunnels.push(request.url);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
    const env = { HTTP_PROXY: `127.0.0.1:${proxy.address().port}` };
    await expect(connect({ baseUrl: 'http://acme.invalid' }, { env }).json(get)).rejects.toThrow('must use HTTPS');
    expect(await caught(connect({ baseUrl: 'https://acme.invalid' }, { env }).json(post))).toMatchObject({
      replyLost: false,
    });
    expect(await connect({}, { env }).json(get)).toEqual({ id: 1 });
    proxy.close();
    expect(tunnels).toEqual(['acme.invalid:443']);
  });
});

it.each([
  ['{"errorMessages":[],"errors":{"priority":"Unknown"}}', 'priority: Unknown'],
  ['{"message":"Validation Failed","errors":[{"message":"too long"}]}', 'Validation Failed; too long'],
  ['{"message":{"title":["is blank"]}}', 'title: is blank'],
  ['<html><title>Bad gateway</title>', 'Bad gateway'],
  ['no_service', 'no_service'],
])('finds the message in %s', (body, message) => expect(serviceMessage(body)).toBe(message));

describe('the project of a git remote', () => {
  const projectOf = (forge, remote) => forge.project(undefined, { remoteUrl: async () => remote });

  it.each([
    [github({}), 'git@github.com:acme/shop.git', '/repos/acme/shop'],
    [github({}), 'https://user:pw@github.com/acme/shop/', '/repos/acme/shop'],
    [gitlab({}), 'ssh://git@gitlab.com:22/acme/web/shop.git', '/projects/acme%2Fweb%2Fshop'],
    [gitlab({ GITLAB_URL: 'https://a.example/git/' }), 'https://a.example/git/acme/shop.git', '/projects/acme%2Fshop'],
  ])('reads remote %#', async (forge, remote, path) => expect((await projectOf(forge, remote)).path).toBe(path));

  it('does not take a private server for the public one', () =>
    expect(projectOf(gitlab({}), 'git@git.example:acme/shop.git')).rejects.toThrow('not on gitlab.com'));
});

describeWithShared('apis')('a stand-in', () => {
  it('refuses what the contract does not allow', async () => {
    const standIn = await startStandIn({ contract: 'github', routes: { 'GET .*': () => ({ json: [] }) } });
    const client = connect({ baseUrl: standIn.url });
    expect(await client.json({ path: '/repos/a/b/issues', query: { state: 'all', per_page: 5 } })).toEqual([]);
    await expect(client.json({ path: '/repos/a/b/issues', query: { state: 'odd' } })).rejects.toThrow('400');
    await expect(client.json({ method: 'POST', path: '/repos/a/b/issues', json: {} })).rejects.toThrow('title');
    await expect(standIn.close()).rejects.toThrow('breaks the contract');
  });
});
