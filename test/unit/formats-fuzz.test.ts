import { readdirSync, readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { peek } from '../../src/adapters/driven/formats/content.js';
import { readPlain } from '../../src/adapters/driven/formats/read-plain.js';
import { assembleRun } from '../../src/domain/assemble-run.js';
import { GREEN } from '../fixtures/formats/green.js';
import { formatFixture } from '../support/reading.js';

const RED = Object.fromEntries(
  readdirSync(formatFixture('reports'))
    .filter((name) => name.includes('.'))
    .map((name) => [name, readFileSync(formatFixture(`reports/${name}`), 'utf8').trimEnd()]),
);
const ALL = Object.values({ ...GREEN, ...RED });
const SEEDED = { seed: 20260301, numRuns: 1000 };

async function read(text, chunkSize = Infinity) {
  const bytes = Buffer.from(text);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkSize) yield bytes.subarray(at, at + chunkSize);
  }
  const report = await readPlain('report.xml', await peek(chunks()), () => {});
  const { run, results } = assembleRun(
    { key: '', suite: '', startedAt: 0, source: 'test', scope: 'full' },
    [report],
    (each) => each,
  );
  return { outcome: run.outcome, results: results.map((each) => ({ ...each })) };
}

function expectSound({ results }) {
  for (const { id, name, classname, durationMs, status, error } of results) {
    expect([typeof id, typeof name, typeof classname]).toEqual(['string', 'string', 'string']);
    expect(durationMs >= 0 && Number.isFinite(durationMs)).toBe(true);
    expect(typeof error?.message).toBe(status === 'failed' || status === 'flaky' ? 'string' : 'undefined');
  }
}

it.each(Object.entries(GREEN))('passes no truncation of a green report: %s', async (_, text) => {
  const passing = [];
  for (let length = 0; length <= text.length; length++)
    if ((await read(text.slice(0, length))).outcome === 'passed') passing.push(length);
  expect(passing).toEqual([text.length]);
});

it('passes no truncation of a red report', () =>
  fc.assert(
    fc.property(fc.constantFrom(...Object.values(RED)), fc.nat(), async (text, cut) => {
      expect((await read(text.slice(0, cut % text.length))).outcome).toBe('damaged');
    }),
    SEEDED,
  ));

it('reads the same wherever the chunks end', () =>
  fc.assert(
    fc.property(
      fc.constantFrom(...ALL),
      fc.integer({ min: 16_384 - 3_000, max: 16_384 }),
      fc.integer({ min: 1, max: 99 }),
      async (text, padding, size) => {
        // The first 16 KB are always read as one piece, so the report is pushed across that line.
        const padded = text.replace('\n', `\n${'\n'.repeat(padding)}`);
        expect(await read(padded, size)).toEqual(await read(padded));
      },
    ),
    { ...SEEDED, numRuns: 60 },
  ));

it('survives any edit to the text', () =>
  fc.assert(
    fc.property(
      fc.constantFrom(...ALL),
      fc.nat(),
      fc.nat(60),
      fc.oneof(
        fc.string({ unit: 'binary' }),
        fc.constantFrom('<', '"', '&#0;', ']]>', '\n}', '<testcase/>', '<testsuite>'),
      ),
      async (text, at, length, insert) => {
        const start = at % text.length;
        expectSound(await read(text.slice(0, start) + insert + text.slice(start + length)));
      },
    ),
    SEEDED,
  ));

describe('a slip in XML', () => {
  const head = '<?xml version="1.0"?><testsuite name="s">';
  const pass = '<testcase classname="c" name="ok"/>';
  const failure = '<testcase classname="c" name="R&amp;D">text<failure/></testcase>';
  const red = `${head}${pass}<!-- one -->${failure}<!-- two --></testsuite>${head}${pass}</testsuite>`;

  it('hides no failure, wherever a mark is added or a character lost', async () => {
    const marks = ['', '&', '&T', '<', '>', '"', "'", '-', '--', ' ', '!', '?', '<!--', '-->', '<![CDATA[', '<?xml '];
    const passing = [];
    for (const mark of marks) {
      for (let at = 0; at <= red.length; at++) {
        const text = red.slice(0, at) + mark + red.slice(mark ? at : at + 1);
        // With one of these names changed or its bracket lost, sound XML tells no failure.
        const isIntact = text.includes('<failure/>') && text.split(/<testcase[ >]/).length === 4;
        if (isIntact && (await read(text)).outcome === 'passed') passing.push(text);
      }
    }
    expect(passing).toEqual([]);
  });

  it.each([
    ['<!-- section --->', 'failed'],
    ['<!----- section ----->', 'failed'],
    ['<!-- npm test --ci -->', 'failed'],
    ['<!-- <testcase name="old"/> --> R&D <!----->', 'failed'],
    ['<!-- section ->', 'damaged'],
    ['<!-- section -- >', 'damaged'],
  ])('such as %s leaves the run %s', async (comment, outcome) => {
    expect((await read(red.replace('<!-- one -->', comment))).outcome).toBe(outcome);
  });
});

it('survives any value in any field of JSON', () =>
  fc.assert(
    fc.property(
      fc.constantFrom(...ALL.filter((text) => /^[[{]\n/.test(text))),
      fc.nat(),
      fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom(1e300, -1)),
      async (text, at, value) => {
        let fields = 0;
        JSON.parse(text, (_, each) => (fields++, each));
        let field = 0;
        expectSound(
          await read(JSON.stringify(JSON.parse(text, (_, each) => (field++ === at % fields ? value : each)))),
        );
      },
    ),
    SEEDED,
  ));
