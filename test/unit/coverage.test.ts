import { join } from 'node:path';
import { coverageReader } from '../../src/adapters/driven/formats/coverage/coverage-reader.js';
import { scratch } from '../support/scratch.js';

const count = (covered, total) => ({ covered, total });
const at = (line) => ({ start: { line } });
const read = (content) => coverageReader.read(join(scratch({ report: content }), 'report'));

/** One file with line 1 covered, lines 2 and 5 not, one of two branches taken, and one of two functions run. */
const REPORTS = {
  lcov: 'TN:\nSF:shop/cart\nFN:1,add\nFN:2,5,pay\nFNDA:3,add\nDA:1,0\nDA:2,0\nBRDA:1,0,0,1\nBRDA:1,0,1,-\nLF:9\nend_of_record\nSF:shop\\cart\nDA:1,4294967296\nDA:5,0\nend_of_record',
  cobertura: `<coverage lines-valid="9"><packages><package><classes><class name="Cart" filename="shop/cart"><methods>
    <method name="add"><lines><line number="1" hits="1"/></lines></method><method name="pay"><lines><line number="2" hits="0"/></lines></method></methods>
    <lines><line number="1" hits="1" condition-coverage="50% (1/2)"/><line number="2" hits="0"/></lines></class>
    <class name="Cart$1" filename="shop/cart"><lines><line number="1" hits="0"/><line number="5" hits="0"/></lines></class></classes></package></packages></coverage>`,
  jacoco: `<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report><package name="shop"><class><counter type="LINE" missed="2" covered="1"/></class>
    <sourcefile name="cart"><line nr="1" ci="2" mi="1"/><line nr="2" ci="0"/><line nr="5" ci="0"/><counter type="BRANCH" missed="1" covered="1"/><counter type="METHOD" missed="1" covered="1"/></sourcefile>
    <counter type="BRANCH" missed="1" covered="1"/></package></report>`,
  istanbul: JSON.stringify({
    'shop/cart': { statementMap: [at(1), at(1), at(2), at(5)], s: [1, 0, 0, 0], f: [1, 0], b: [[1, 0]] },
  }),
};

describe.each(Object.entries(REPORTS))('%s', (format, text) => {
  it('counts each line once, whatever the headers say', async () => {
    expect(await read(text)).toMatchObject({
      format,
      totals: { lines: count(1, 3), branches: count(1, 2), functions: count(1, 2) },
      files: [{ file: 'shop/cart', uncoveredLines: '2-5' }],
    });
  });

  it('reads as Windows saves it', async () => {
    expect((await read(Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'))).totals.lines).toEqual(
      count(1, 3),
    );
  });

  it('is refused when cut off', () => expect(read(text.slice(0, -5))).rejects.toThrow(/cut off/));
});

it("does not take an Istanbul summary's total for a file", async () => {
  const { totals, files } = await read({
    total: { lines: count(3, 4) },
    a: { lines: count(1, 2) },
    b: { lines: count(2, 2) },
  });
  expect([totals, files.length]).toEqual([{ lines: count(3, 4) }, 2]);
});

it.each(['<testsuite/>', '<coverage clover="3.2.0"/>', '<coverage/>', '{}'])('gives no figure for %s', (text) =>
  expect(read(text)).rejects.toMatchObject({ kind: 'input' }),
);

it('prefers the fullest of the formats that one run wrote', async () => {
  const root = scratch({ 'coverage/coverage-final.json': REPORTS.istanbul, 'coverage/lcov.info': REPORTS.lcov });
  expect(await coverageReader.find(root)).toMatchObject([{ path: join(root, 'coverage/coverage-final.json') }]);
});
