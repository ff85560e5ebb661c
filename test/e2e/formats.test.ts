import { appendFileSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { GREEN } from '../fixtures/formats/green.js';
import { formatFixture } from '../support/reading.js';
import { scratch } from '../support/scratch.js';
import { cli, mcp } from '../support/whyred.js';
import { zipOf } from '../support/zip.js';

const MB = 2 ** 20;
const LCOV = 'SF:a.js\nDA:1,1\nDA:2,0\nend_of_record\nSF:b.js\nDA:1,0\nend_of_record\nSF:c.js\nDA:1,1\nend_of_record\n';

it('reads archives and globs in the built product', async () => {
  const dir = scratch({ 'ci/1.zip': zipOf({ 'r.xml.gz': gzipSync(GREEN.junit) }) });
  expect((await cli(dir, ['summary', 'ci/*.zip', '--json'])).json).toMatchObject({
    outcome: 'passed',
    totals: { tests: 2 },
  });
});

it.each([
  ['Shift_JIS', '日本', Buffer.from([0x93, 0xfa, 0x96, 0x7b])],
  ['GBK', '中文', Buffer.from([0xd6, 0xd0, 0xce, 0xc4])],
  ['windows-1252', '€é', Buffer.from([0x80, 0xe9])],
  ['UTF-16', '日é😀', Buffer.from('日é😀', 'utf16le')],
])('decodes XML in %s, alone and in a long import', async (encoding, name, bytes) => {
  const encoded = (text) => Buffer.from(text, encoding === 'UTF-16' ? 'utf16le' : 'latin1');
  const report = (build) =>
    Buffer.concat([
      Buffer.from(encoding === 'UTF-16' ? [0xff, 0xfe] : []),
      encoded(`<?xml version="1.0" encoding="${encoding}"?><testsuite name="s"><testcase classname="c" name="`),
      bytes,
      encoded(`"><failure message="in ${build}"/><system-out>`),
      Buffer.alloc(bytes.length * MB, bytes),
      encoded('</system-out></testcase></testsuite>'),
    ]);
  const dir = scratch(Object.fromEntries([1, 2, 3, 4, 5, 6, 7].map((n) => [`reports/build-${n}.xml`, report(n)])));
  const failures = [{ id: `c::${name}`, message: 'in 7' }];
  expect((await cli(dir, ['summary', 'reports/build-7.xml', '--json'])).json).toMatchObject({ failures });
  expect((await cli(dir, ['summary', '--reports', 'reports', '--json'])).json).toMatchObject({ failures });
});

it('gives coverage for a file, a folder or the workspace', async () => {
  const dir = scratch({ 'web/coverage/lcov.info': LCOV });
  for (const path of [['web/coverage/lcov.info'], ['web'], [], ['web', '--coverage-file', 'coverage/lcov.info']]) {
    const { json } = await cli(dir, ['coverage', ...path, '--json']);
    expect(json).toMatchObject({
      lines: { covered: 2, total: 4 },
      leastCovered: [{ file: 'b.js' }, { file: 'a.js', uncoveredLines: '2' }],
    });
  }
  expect(await cli(dir, ['coverage', 'api'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no coverage report at api'),
  });
});

it('summarises a log from standard input, with its secrets masked', async () => {
  const input = readFileSync(formatFixture('logs/jest.log'), 'utf8').replaceAll(
    'cart is undefined',
    'password=hunter22',
  );
  const { stdout } = await cli(scratch(), ['log'], { input });
  expect(stdout).toMatch(/^The jest run failed: 2 failed[^]*cart\.test\.js\n[^]*Cart empties[^]*password=\[masked\]/);
  expect(stdout).not.toContain('hunter22');
});

it('serves coverage and logs over MCP, confined and within the reply limit', async () => {
  const server = await mcp(scratch({ 'coverage/lcov.info': LCOV }));
  try {
    expect((await server.call('get_coverage', { limit: 1 })).data.leastCovered).toMatchObject([{ file: 'b.js' }]);
    expect(
      (await server.call('get_coverage', { coverageFile: join(scratch({ 'lcov.info': LCOV }), 'lcov.info') })).isError,
    ).toBe(true);
    const rawOutput = readFileSync(formatFixture('logs/pytest.log'), 'utf8').repeat(100);
    const all = await server.call('summarize_output', { rawOutput });
    expect(all.data.totals.failed).toBe(500);
    expect(all.bytes).toBeLessThanOrEqual(8192);
    expect((await server.call('summarize_output', { rawOutput, maxFailures: 2 })).data.failures).toHaveLength(2);
    expect(await server.call('summarize_output', { rawOutput: 'hello' })).toMatchObject({
      isError: true,
      text: expect.stringContaining('get_test_results'),
    });
  } finally {
    await server.close();
  }
});

describe('under a memory cap', () => {
  async function summary(start, piece, times, { end = '', size = 0, heap = 96 } = {}) {
    const dir = scratch({ report: start });
    for (let i = 0; i < times; i++) appendFileSync(join(dir, 'report'), piece);
    appendFileSync(join(dir, 'report'), end);
    if (size) truncateSync(join(dir, 'report'), size);
    const { json } = await cli(dir, ['summary', 'report', '--json'], {
      env: { NODE_OPTIONS: `--max-old-space-size=${heap}` },
    });
    truncateSync(join(dir, 'report'));
    return json;
  }

  it('reads a report that is larger than the heap', async () => {
    const test = `<testcase name="a name long enough to be a slice"><system-out>${'output\n'.repeat(3_000)}</system-out></testcase>`;
    expect(await summary('<testsuite>', test.repeat(100), 70, { end: '</testsuite>' })).toMatchObject({
      outcome: 'passed',
      totals: { tests: 7_000 },
    });
  });

  it.each([
    ['deep XML', '', '<testsuite>'.repeat(100_000), 1, {}, /nest deeper than the limit of 256/],
    ['a long attribute', '<testsuite name="', 'x'.repeat(MB), 40, {}, /limit of 16 MB/],
    ['a long line', '1..1\n', 'x'.repeat(MB), 40, {}, /limit of 16 MB/],
    ['endless children', '<testsuite><testcase>', '<failure/>'.repeat(MB), 1, {}, /limit of 100,000/],
    ['endless tests', '<testsuite>', '<testcase/>'.repeat(MB), 2, { heap: 300 }, /limit of 1,000,000 tests/],
    ['large JSON', '{"a":"', 'x'.repeat(MB), 101, { heap: 300 }, /limit of 100 MB/],
    ['an enormous file', '<testsuite>', '', 0, { size: 3000 * MB }, /limit of 2,048 MB/],
    ['a gzip bomb', gzipSync('<testsuite>'), gzipSync(' '.repeat(16 * MB)), 7, {}, /unpacks to more than 64 MB/],
  ])('refuses %s', async (_, start, piece, times, options, message) => {
    expect(await summary(start, piece, times, options)).toMatchObject({
      outcome: 'damaged',
      summary: expect.stringMatching(message),
    });
  });
});
