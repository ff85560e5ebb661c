import { execFileSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { GREEN } from '../fixtures/formats/green.js';
import { junitXml } from '../support/junit-xml.js';
import { readAs, readAt } from '../support/reading.js';
import { scratch } from '../support/scratch.js';
import { zipOf } from '../support/zip.js';

const FILES = {
  'pom.xml': `<project>${' '.repeat(300_000)}</project>`,
  'out/b10.xml': junitXml({ pays: 'no' }),
  'out/b9.log': junitXml({ ships: true }),
  'out/server.log': 'listening',
  'allure/a-result.json': JSON.stringify({ name: 'logs in', historyId: 'h', status: 'failed', start: 1 }),
  'allure/b-result.json': JSON.stringify({ name: 'logs in', historyId: 'h', status: 'passed', start: 2 }),
};
const tar = () => execFileSync('tar', ['-cf', '-', ...Object.keys(FILES)], { cwd: scratch(FILES) });

describe.each([
  ['zip', () => zipOf(FILES)],
  ['tar', tar],
  ['tar.gz', () => gzipSync(tar())],
  ['tar.gz in a zip', () => zipOf({ 'results.tar.gz': gzipSync(tar()) })],
  ['zip in a zip', () => zipOf({ 'results.zip': zipOf(FILES) })],
])('%s', (_, pack) => {
  const bytes = pack();

  it('reads as the folder would', async () => {
    const { statuses, problems } = await readAs(bytes, 'artifact');
    expect(problems).toBe('');
    expect(Object.entries(statuses)).toEqual([
      ['::logs in', 'flaky'],
      ['shop::ships', 'passed'],
      ['shop::pays', 'failed'],
    ]);
  });

  it('is damaged when cut off', async () => {
    for (const share of [0.1, 0.5, 0.9]) {
      const { outcome, reports } = await readAs(bytes.subarray(0, bytes.length * share), 'artifact.zip');
      expect([outcome, reports.some(({ foreign }) => foreign)]).toEqual(['damaged', false]);
    }
  });
});

it('reads a gzip of several members', async () => {
  const { totals } = await readAs(
    Buffer.concat([gzipSync(GREEN.junit), gzipSync(junitXml({ ships: 'no' }))]),
    'junit.xml.gz',
  );
  expect(totals).toMatchObject({ passed: 2, failed: 1 });
});

it('passes no truncation of a gzip', async () => {
  const bytes = gzipSync(GREEN.junit);
  for (let length = 0; length < bytes.length; length++)
    expect((await readAs(bytes.subarray(0, length))).outcome).toBe('damaged');
});

it.each([
  ['a name that leads outside', zipOf({ 'a.xml': GREEN.junit, 'x/../../b.txt': '' }), /leads outside/],
  ['an absolute name', zipOf({ '/b.xml': GREEN.junit }), /leads outside/],
  ['an enormous stated size', zipOf({ 'a.xml': GREEN.junit }, { size: 4e9 }), /unpacks to more than 64 MB/],
  ['an understated size', zipOf({ 'a.xml': GREEN.junit }, { size: 10 }), /too many bytes/],
  ['a wrong checksum', zipOf({ 'a.xml': GREEN.junit }, { crc: 1 }), /checksum/],
  ['endless layers', gzipSync(gzipSync(gzipSync(gzipSync(GREEN.junit)))), /nest deeper/],
  ['no reports', zipOf({ 'video.webm': '' }), /holds no test report/],
])('refuses an archive with %s', async (_, bytes, problems) => {
  expect(await readAs(bytes, 'a.zip')).toMatchObject({
    outcome: 'damaged',
    totals: { tests: 0 },
    problems: expect.stringMatching(problems),
  });
});

it('ignores traces and packed logs beside a report', async () => {
  const trace = zipOf({ 'test.trace': '', 'resources/a.json': '{' });
  expect(
    (await readAt(scratch({ 'a.xml': GREEN.junit, 'trace.zip': trace, 'app.log.gz': gzipSync('listening') }))).outcome,
  ).toBe('passed');
});
