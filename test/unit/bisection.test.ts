import * as fc from 'fast-check';
import { bisect } from '../../src/application/suites/proving/bisection.js';
import { fakeCommitGraph } from '../fakes/git.js';

async function search(last, good, sampleAt) {
  const graph = fakeCommitGraph(Array.from({ length: last + 1 }, (_, n) => String(n)));
  let runs = 0;
  const sample = async (commit) => (runs++, sampleAt(Number(commit)));
  return { ...(await bisect({ graph, bad: String(last), good, repeats: 6, sample })), runs };
}

const breaks = fc
  .integer({ min: 1, max: 300 })
  .chain((last) => fc.tuple(fc.constant(last), fc.integer({ min: 1, max: last })));

it('finds any break in few runs, with or without a good commit', () =>
  fc.assert(
    fc.property(breaks, fc.boolean(), async ([last, at], knowsGood) => {
      const found = await search(last, knowsGood ? '0' : undefined, (commit) => (commit >= at ? 'fail' : 'pass'));
      expect(found).toMatchObject({ outcome: 'found', culprit: String(at) });
      expect(found.runs).toBeLessThanOrEqual(2 * Math.log2(last + 1) + 12);
    }),
    { seed: 1 },
  ));

it.each(['fail', 'other'])('withstands a 30%% flake that reads as "%s"', async (flake) => {
  const luck = await fc.sample(fc.noBias(fc.nat(99)), { seed: 2, numRuns: 30_000 });
  const tally = { right: 0, wrong: 0, unsure: 0 };
  for (const [i, [last, at]] of (await fc.sample(breaks, { seed: 3, numRuns: 500 })).entries()) {
    const found = await search(last, i % 2 ? '0' : undefined, (commit) =>
      commit >= at ? 'fail' : luck.pop() < 30 ? flake : 'pass',
    );
    tally[found.outcome !== 'found' ? 'unsure' : found.culprit === String(at) ? 'right' : 'wrong']++;
  }
  expect(tally.right).toBeGreaterThanOrEqual(490);
  expect(tally.wrong).toBeLessThanOrEqual(2);
});

it('skips commits that do not build, and names them when they hide the break', async () => {
  const history = (at) => (commit) => (commit >= 12 && commit <= 19 ? 'untestable' : commit >= at ? 'fail' : 'pass');
  expect(await search(31, '0', history(25))).toMatchObject({ outcome: 'found', culprit: '25' });
  const hidden = await search(31, '0', history(15));
  expect(hidden.candidates.map(Number).sort()).toEqual([12, 13, 14, 15, 16, 17, 18, 19, 20]);
});

it('looks further back when the good commit fails too', async () => {
  expect(await search(31, '20', (commit) => (commit >= 5 ? 'fail' : 'pass'))).toMatchObject({ culprit: '5' });
});

it('names no commit without a break', async () => {
  expect((await search(31, '0', () => 'fail')).outcome).toBe('never-passed');
  expect((await search(31, '0', () => 'pass')).outcome).toBe('not-reproduced');
  expect((await search(31, '0', () => 'untestable')).outcome).toBe('untestable');
  let turn = 0;
  expect((await search(31, '0', () => (turn++ % 2 ? 'pass' : 'fail'))).outcome).toBe('flaky');
});

it('says when the culprit added the test', async () => {
  expect(await search(31, undefined, (commit) => (commit >= 9 ? 'fail' : 'absent'))).toMatchObject({
    culprit: '9',
    addsTest: true,
  });
});
