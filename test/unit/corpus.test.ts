import { existsSync, readFileSync } from 'node:fs';
import { coverageReader } from '../../src/adapters/driven/formats/coverage/coverage-reader.js';
import { describeWithShared, sharedPath } from '../support/needs.js';
import { readAt } from '../support/reading.js';

const listing = sharedPath('corpus/expected.json');
const entries = existsSync(listing) ? JSON.parse(readFileSync(listing, 'utf8')) : [{ file: 'corpus' }];

async function readingOf({ file, format, outsideFailure }) {
  const path = sharedPath(`corpus/${file}`);
  if (/lcov|cobertura|jacoco|istanbul/.test(format)) {
    const counted = ({ totals: { lines } }) => ({ linesCovered: lines.covered, linesTotal: lines.total });
    return coverageReader.read(path).then(counted, () => 'error');
  }
  const { outcome, totals } = await readAt(path);
  if (outsideFailure) expect(outcome).not.toBe('passed');
  return outcome === 'damaged' ? 'error' : totals;
}

describeWithShared('corpus')('public reports', () => {
  it.each(entries)('$file', async (entry) => {
    const accepted = (entry.expect.oneOf ?? [entry.expect]).map((each) => ('error' in each ? 'error' : each));
    expect(accepted).toContainEqual(await readingOf(entry));
  });
});
