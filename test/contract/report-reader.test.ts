import { join } from 'node:path';
import { reportReader } from '../../src/adapters/driven/formats/report-reader.js';
import { fakeReportReader } from '../fakes/report-reader.js';
import { junitXml } from '../support/junit-xml.js';
import { scratch } from '../support/scratch.js';

const each = (files, convert) => Object.fromEntries(Object.entries(files).map(([name, test]) => convert(name, test)));

/** Each takes file names with the name of the one passing test in them, or null for a file of another kind. */
const adapters = {
  disk(files) {
    const root = scratch(each(files, (name, test) => [name, test ? junitXml({ [test]: true }) : '<project/>']));
    return { root, reader: reportReader };
  },
  fake(files) {
    const passing = (name) => ({
      cases: [{ classname: 'shop', name, group: 'shop', status: 'passed', durationMs: 500 }],
    });
    const foreign = { foreign: true, problems: [{ kind: 'damaged', message: 'Not a report.' }] };
    return {
      root: '/ci',
      reader: fakeReportReader(each(files, (name, test) => [`/ci/${name}`, test ? passing(test) : foreign])),
    };
  },
};

describe.each(Object.entries(adapters))('ReportReader: %s', (_, create) => {
  const readAll = async ({ root, reader }) => Promise.all((await reader.find(root)).map((file) => reader.read(file)));

  it('finds files at any depth, in natural order', async () => {
    const { root, reader } = create({ 'b10/r.xml': 'a', 'b9/r.xml': 'a', 'a.xml': 'a' });
    const paths = async (location) =>
      (await reader.find(join(root, location))).map(({ path }) => path.slice(root.length));
    expect(await paths('.')).toEqual(['/a.xml', '/b9/r.xml', '/b10/r.xml']);
    expect(await paths('a.xml')).toEqual(['/a.xml']);
    expect(await paths('absent')).toEqual([]);
  });

  it('reads cases, and digests content rather than names', async () => {
    const [a, b, c] = await readAll(create({ 'a.xml': 'pays', 'b.xml': 'pays', 'c.xml': 'ships' }));
    expect(a.reports).toMatchObject([
      { problems: [], cases: [{ classname: 'shop', name: 'pays', status: 'passed', durationMs: 500 }] },
    ]);
    expect(b.digest).toBe(a.digest);
    expect(c.digest).not.toBe(a.digest);
  });

  it('calls a file that has gone damaged', async () => {
    const { root, reader } = create({});
    const { reports } = await reader.read({ path: join(root, 'gone.xml'), size: 1, modifiedAt: 1 });
    expect(reports).toMatchObject([
      { problems: [{ kind: 'damaged', message: expect.stringMatching(/gone\.xml.*missing/) }] },
    ]);
  });

  it('drops a foreign file only beside a real report', async () => {
    const place = create({ 'a.xml': 'pays', 'pom.xml': null });
    const [real, foreign] = (await readAll(place)).flatMap(({ reports }) => reports);
    expect(place.reader.combine([real, foreign])).toEqual([real]);
    expect(place.reader.combine([foreign])).toMatchObject([{ problems: [{ kind: 'damaged' }] }]);
  });

  it('stops when cancelled', async () => {
    const { root, reader } = create({ 'a.xml': 'pays' });
    const [file] = await reader.find(root);
    await expect(reader.read(file, AbortSignal.abort(new Error('stop')))).rejects.toThrow('stop');
  });
});
