import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { testCase } from '../../src/adapters/driven/formats/cases.js';
import { createLoader } from '../../src/adapters/driven/formats/loading.js';
import { withThreads } from '../../src/adapters/driven/formats/reading-ahead.js';
import { createPacker, createUnpacker } from '../../src/adapters/driven/formats/report-parcel.js';
import { reportReader } from '../../src/adapters/driven/formats/report-reader.js';
import { reportFiles } from '../support/many-builds.js';
import { scratch } from '../support/scratch.js';
import { ENTRY } from '../support/whyred.js';

it('carries any reports between threads unchanged', async () => {
  const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
  const place = fc.constantFrom('', 'a', 'b');
  const told = fc.record({
    classname: place,
    group: place,
    project: place,
    file: place,
    name: fc.oneof(fc.constantFrom('', 'two\nlines'), fc.string({ unit: 'binary' })),
    line: optional(fc.oneof(fc.nat(), fc.maxSafeNat())),
    durationMs: fc.double(),
    status: fc.constantFrom('passed', 'passed', 'failed', 'flaky', 'skipped'),
    tags: optional(fc.array(fc.string())),
  });
  await fc.assert(
    fc.property(fc.array(fc.array(told)), (files) => {
      const rest = { file: 'r.xml', format: 'junit', problems: [], metadata: {} };
      const reports = files.map((tests) => ({ ...rest, cases: tests.map(testCase) }));
      const arrived = reports.map(createPacker()).map(createUnpacker());
      expect(arrived.map((build) => build())).toEqual(reports);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('forgets the names that it has sent once they are many, and still builds the earlier reports', () => {
  const reports = ['a', 'b', 'a'].map((letter) => ({
    ...{ file: 'r.xml', format: 'junit', problems: [], metadata: {} },
    cases: Array.from({ length: 3_000 }, (_, i) =>
      testCase({ classname: 'c', group: 'c', name: `${i}${letter.repeat(1_500)}`, status: 'passed' }),
    ),
  }));
  const parcels = reports.map(createPacker());
  expect(parcels.map(({ forgets }) => forgets)).toEqual([false, false, true]);
  expect(parcels.map(createUnpacker()).map((build) => build())).toEqual(reports);
});

it('keeps each loaded file whole until it is released, and passes over those that do not fit', async () => {
  const sizes = [70_000, 90_000, 130_000, 260_000, 600_000];
  const folder = scratch(Object.fromEntries(sizes.map((size, i) => [`${i}.xml`, String(i).repeat(size)])));
  const files = await reportReader.find(folder);
  const contents = files.map(({ path }) => readFileSync(path));
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(4), fc.nat(5)), { size: 'medium' }), (steps) => {
      const loader = createLoader(500_000);
      const held = [];
      for (const [place, released] of steps) {
        const loaded = loader.load(files[place]);
        if (place === 4 || held.length === 0) expect(loaded === undefined).toBe(place === 4);
        if (loaded) held.push({ place, loaded });
        for (const each of held) expect(contents[each.place].equals(each.loaded.bytes)).toBe(true);
        for (const each of held.splice(released, 1)) loader.release(each.loaded);
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});

describe('a long import', () => {
  const script = join(dirname(ENTRY), 'thread.js');
  const output = `<system-out>${'x'.repeat(1_000_000)}</system-out></testsuite>`;
  let files;
  beforeAll(async () => {
    const reports = Object.entries(reportFiles(1, 16)).map(([name, xml]) => [
      name,
      xml.replace('</testsuite>', output),
    ]);
    files = await reportReader.find(scratch({ ...Object.fromEntries(reports), 'reports/build-8.xml': '<testsuite' }));
  });

  /** Checks each answer against the plain reader's, and gives the number of files that the main thread read. */
  async function readHere(script, cores, order) {
    let count = 0;
    const counting = { ...reportReader, read: (file) => (count++, reportReader.read(file)) };
    await withThreads(counting, script, cores).readAhead(files, async (read) => {
      for (const place of order) expect(await read(files[place])).toEqual(await reportReader.read(files[place]));
    });
    return count;
  }

  it.each([2, 8])('is parsed by other threads on %i cores', async (cores) => {
    expect(await readHere(script, cores, [...files.keys()])).toBe(0);
  });

  it('reads as they now are the files that changed after the listing', async () => {
    const xml = readFileSync(files[0].path, 'utf8');
    const failing = '<testsuite><testcase name="late"><failure/></testcase></testsuite>';
    const listed = await reportReader.find(scratch(Object.fromEntries(files.map((_, i) => [`${i}.xml`, xml]))));
    appendFileSync(listed[0].path, failing);
    writeFileSync(listed[1].path, xml.slice(0, -100));
    rmSync(listed[2].path);
    writeFileSync(listed[3].path, gzipSync(xml));
    writeFileSync(listed[4].path, Buffer.from(`\ufeff${failing}`.padEnd(listed[4].size / 2), 'utf16le'));
    await withThreads(reportReader, script, 2).readAhead(listed, async (read) => {
      for (const file of listed) expect(await read(file)).toEqual(await reportReader.read(file));
    });
  });

  it('may pass files over, and come back to them', async () => {
    expect(await readHere(script, 4, [1, 12, 13, 2, 13, 15])).toBe(2);
  });

  it('goes on without threads that fail, or with one core', async () => {
    expect(await readHere(join(scratch({ 'fails.cjs': 'throw 1' }), 'fails.cjs'), 4, [0, 1, 9])).toBe(3);
    expect(await readHere(script, 1, [0, 1])).toBe(2);
  });
});
