import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { createFileCassetteLibrary } from '../../src/adapters/driven/cassettes/file-library.js';
import { searchCassettes } from '../../src/adapters/driven/cassettes/search.js';
import { createWorkspace } from '../../src/adapters/driven/files/workspace.js';
import { getCassette } from '../../src/application/cassettes/get-cassette.js';
import { maskExchanges } from '../../src/domain/cassettes/masking.js';
import { createMask } from '../../src/domain/secrets.js';
import { harOf } from '../fakes/cassette-library.js';
import { testCall } from '../support/call.js';
import { scratch } from '../support/scratch.js';

const mask = createMask();
const libraryIn = (root, folders = []) => createFileCassetteLibrary(createWorkspace(root), () => folders);
const get = (root, name, exchange?) =>
  getCassette.run({ name, exchange }, { library: libraryIn(root), mask }, testCall());
const base64 = (content) => Buffer.from(content).toString('base64');

const REPLY = '{"name": "Müller"}';
const REQUEST = 'method: post\n    uri: https://shop.example/users';
const DATE = 'Fri, 01 Mar 2024 10:00:00 GMT';

describe('formats', () => {
  it.each([
    [
      'Ruby VCR',
      `---\nhttp_interactions:\n- request:\n    ${REQUEST}\n    body: {encoding: UTF-8, string: a=1}\n  response:\n    status: {code: 201, message: Created}\n    body:\n      encoding: ASCII-8BIT\n      string: !binary |-\n        ${base64(REPLY)}\n  recorded_at: ${DATE}\n`,
    ],
    [
      'Ruby VCR with exact bytes',
      `http_interactions:\n- request:\n    ${REQUEST}\n    body: {base64_string: ${base64('a=1')}}\n  response:\n    status: {code: 201}\n    body: {base64_string: ${base64(REPLY)}}\n  recorded_at: ${DATE}\n`,
    ],
    [
      'vcrpy',
      `interactions:\n- request:\n    ${REQUEST}\n    body: !!python/unicode a=1\n  response:\n    body:\n      string: !!binary |\n        ${base64(gzipSync(REPLY))}\n    headers:\n      Date:\n      - ${DATE}\n    status: {code: 201}\nversion: 1\n`,
    ],
    [
      'vcrpy with httpx',
      `interactions:\n- request:\n    ${REQUEST}\n    body: a=1\n  response:\n    content: '${REPLY}'\n    headers:\n      date: ['${DATE}']\n    status_code: 201\n`,
    ],
    [
      'go-vcr',
      `version: 2\ninteractions:\n- id: 0\n  request:\n    method: POST\n    url: https://shop.example/users\n    body: a=1\n  response:\n    body: '${REPLY}'\n    headers:\n      Date:\n      - ${DATE}\n    status: 201 Created\n    code: 201\n`,
    ],
  ])('reads %s, also as Windows saves it', async (_, yaml) => {
    for (const content of [yaml, Buffer.from(`\ufeff${yaml.replaceAll('\n', '\r\n')}`, 'utf16le')]) {
      expect(await get(scratch({ 'cassettes/a.yml': content }), 'a')).toMatchObject({
        format: 'vcr',
        recordedAt: '2024-03-01T10:00:00.000Z',
        exchanges: [
          {
            method: 'POST',
            url: 'https://shop.example/users',
            status: 201,
            request: { body: 'a=1' },
            response: { body: REPLY },
          },
        ],
      });
    }
  });

  it('dates a cassette by its recording, past a long body that holds dates', async () => {
    const body = `{\n        "date": "2001-01-01T00:00:00Z", "filler": "${'x'.repeat(50_000)}"}`;
    const yaml = `http_interactions:\n- request:\n    ${REQUEST}\n  response:\n    body:\n      string: '${body}'\n  recorded_at: 2024-03-01 10:00:00 Z\n`;
    expect((await get(scratch({ 'cassettes/a.yml': yaml }), 'a')).recordedAt).toBe('2024-03-01T10:00:00.000Z');
  });

  it('reads HAR bodies that are encoded, binary or kept elsewhere, and requests that got no response', async () => {
    const har = harOf(
      {
        request: { postData: { params: [{ name: 'a', value: '1' }] } },
        response: { content: { text: base64(REPLY), encoding: 'base64' } },
      },
      { response: { content: { text: base64([0x89, 0xff, 0]), encoding: 'base64' } } },
      { response: { status: -1, content: { size: 70, _file: '../../secret.txt' } } },
    );
    const { exchanges } = await get(scratch({ 'cassettes/a.har': har }), 'a');
    expect(exchanges.map(({ status, request, response }) => [status, request?.body, response])).toEqual([
      [200, 'a=1', { bytes: 19, body: REPLY }],
      [200, undefined, { bytes: 3 }],
      [undefined, undefined, { bytes: 70 }],
    ]);
  });

  it.each([
    ['a.har', '{"log": {"entries": [{"s3cr3t-value', 'not valid JSON'],
    ['a.yml', 'interactions:\n- request: "s3cr3t-value\n', 'line'],
    ['a.yml', 'name: s3cr3t-value', 'neither a HAR'],
  ])('names the fault in a bad %s without quoting it', async (name, content, fault) => {
    const { message } = await get(scratch({ [`cassettes/${name}`]: content }), 'a').catch((error) => error);
    expect(message).toContain(fault);
    expect(message).not.toContain('s3cr3t');
  });
});

describe('finding', () => {
  const har = harOf('https://shop.example/');
  const outside = scratch({ 'secret.har': har });
  const root = scratch({
    'e2e/cassettes/login.har': har,
    'e2e/cassettes/shop/pay.v2.har': har,
    'e2e/cassettes/0a1b2c.json': { body: 'of a response' },
    'api/spec/vcr_cassettes/login.yml': 'http_interactions: []',
    'node_modules/pkg/cassettes/theirs.har': har,
    'other/loose.har': har,
  });
  symlinkSync(join(outside, 'secret.har'), join(root, 'e2e/cassettes/link.har'));
  symlinkSync(outside, join(root, 'cassettes'));

  it("lists the project's own cassettes and configured folders, and follows no link out", async () => {
    const names = (await libraryIn(root, [join(root, 'other')]).list()).map(({ name }) => name);
    expect(names).toEqual(['api/spec/vcr_cassettes/login.yml', 'e2e/cassettes/login.har', 'shop/pay.v2', 'loose']);
  });

  it.each(['shop/pay.v2', 'pay.v2', 'PAY.v2.har', 'e2e\\cassettes\\shop\\pay.v2'])('finds %s', async (name) => {
    expect((await get(root, name)).path).toBe('e2e/cassettes/shop/pay.v2.har');
  });

  it.each(['link', '../../other/loose.har', join(outside, 'secret.har')])('does not reach %s', async (name) => {
    await expect(get(root, name)).rejects.toThrow('no cassette');
  });

  it('does not choose between two of one name', async () => {
    await expect(get(root, 'login')).rejects.toThrow('Several');
    expect((await get(root, 'login.yml')).total).toBe(0);
  });

  it('spends a small budget on test folders first, and stops when it is gone', () => {
    const sources = Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`src/m${i}/a.ts`, '']));
    const big = scratch({ ...sources, 'src/m0/a/b/cassettes/far.har': '', 'tests/a/b/c/cassettes/near.har': '' });
    expect([...searchCassettes(big, [], 1000)].map(({ path }) => path)).toEqual([
      join(big, 'tests/a/b/c/cassettes/near.har'),
    ]);
  });
});

describe('masking', () => {
  const message = ({ headers = [], body = undefined } = {}) => ({ headers, body, bytes: 1 });
  const exchange = ({ url = 'https://shop.example/', ...request }) => ({
    method: 'GET',
    url,
    request: message(request),
    response: message(),
  });
  const masked = (parts, length = 1000) => maskExchanges(parts.map(exchange), mask, () => length).exchanges;

  it.each([
    { headers: [['Authorization', 'Bearer S3CR']] },
    { headers: [['X-Goog-Api-Key', 'S3CR']] },
    { headers: [['set-cookie', 'a=S3CR; Path=/']] },
    { headers: [['Location', '/done#access_token=S3CR&x=1']] },
    { url: 'https://shop.example/?q=1&key=S3CR' },
    { url: 'https://shop.example/?next=https://a.example/?code=S3CR' },
    { url: 'https://shop.example/?next=https%3A%2F%2Fa.example%2F%3Ftoken%3DS3CR' },
    { url: 'https://shop.example/?variables=%7B%22pin%22%3A%22S3CR%22%7D' },
    { body: "start({ sessionId: 'S3CR' })" },
    { url: 'https://S3CR@shop.example/' },
    { body: 'user%5Bpassword%5D=S3CR&a=1' },
    { body: '{"user": {"pass": "a \\" S3CR"}}' },
    { body: '{"credentials": {"user": "a", "more": ["S3CR"]}}' },
    { body: '{"refreshTokens": ["a", "S3CR"]}' },
    { body: '[{"name": "password", "value": "S3CR"}]' },
    { body: '{"inner": "{\\"sessionId\\": \\"S3CR\\"}"}' },
    { body: '{"client_secret": "S3CR is cut sho' },
    { body: '<script>start({"sessionId": "S3CR"})</script>' },
    { body: '<wsse:Password Type="text">S3CR</wsse:Password>' },
    { body: '<input name="csrf" type="hidden" value="S3CR">' },
    { body: '--x\r\nContent-Disposition: form-data; name="password"\r\n\r\nS3CR\r\n--x--' },
  ])('hides the credential in %j', (parts) => {
    expect(JSON.stringify(masked([parts]))).not.toContain('S3CR');
  });

  it('keeps what is not a credential as it was written', () => {
    const body =
      '{"id": 9007199254740993, "author": "Ann", "key": "QA-1", "code": 7, "token_type": "bearer", "max_tokens": 50, "passed": 3}';
    const parts = { url: 'https://shop.example/?q=shoes&page=2', headers: [['Accept', 'text/html; q=0.9']], body };
    expect(masked([parts])).toEqual([exchange(parts)]);
  });

  it('hides a credential wherever else it appears, even where the body is cut', async () => {
    const hidesEcho = fc.property(
      fc.stringMatching(/^[A-Z][A-Z\d+/]{11,40}$/),
      fc.integer({ min: 1, max: 60 }),
      (secret, length) => {
        const echo = {
          url: `https://shop.example/s/${encodeURIComponent(secret)}/x`,
          body: `no such thing as ${secret} here`,
        };
        const [first] = masked([echo, { headers: [['X-Auth', secret]] }], length);
        expect(first.url).toBe('https://shop.example/s/[masked]/x');
        expect(first.request.body).not.toMatch(/[A-Z]/);
      },
    );
    await fc.assert(hidesEcho, { seed: 1 });
  });
});
