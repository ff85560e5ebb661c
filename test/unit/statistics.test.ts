import * as fc from 'fast-check';
import { findRise, rankSumTail } from '../../src/domain/analysis/change-point.js';
import { flakeRate } from '../../src/domain/analysis/flakes.js';
import { passesToConfirmFix } from '../../src/domain/analysis/reruns.js';
import { betaCdf, betaQuantile, chanceOfRun, discoveries } from '../../src/domain/analysis/statistics.js';

const holds = (...property) => fc.assert(fc.property(...property), { seed: 1 });
const count = (max) => fc.integer({ min: 1, max });
const share = fc.double({ min: 0.01, max: 0.99, noNaN: true });

it('gives the Beta distribution that the binomial one implies', () =>
  holds(count(30), count(30), share, (a, b, x) => {
    let [tail, term] = [0, (1 - x) ** (a + b - 1)];
    for (let k = 1; k < a + b; k++) {
      term *= ((a + b - k) / k) * (x / (1 - x));
      if (k >= a) tail += term;
    }
    expect(betaCdf(x, a, b)).toBeCloseTo(tail, 6);
    expect(betaCdf(betaQuantile(x, a, b), a, b)).toBeCloseTo(x, 3);
  }));

it('gives the chance of a streak as the product of its steps', () =>
  holds(count(50), count(500), fc.nat(12), (a, b, length) => {
    let product = 1;
    for (let i = 0; i < length; i++) product *= (a + i) / (a + b + i);
    expect(chanceOfRun(a, b, length) / product).toBeCloseTo(1, 6);
  }));

it('keeps a score inside its interval, and asks more passes of a rarer flake', () =>
  holds(count(50), fc.nat(2000), (failures, passes) => {
    const { score, interval } = flakeRate(failures, passes);
    expect([0, ...interval.toSpliced(1, 0, score), 1]).toEqual([0, score, ...interval, 1].sort((a, b) => a - b));
    expect(passesToConfirmFix(failures, passes + 10)).toBeGreaterThanOrEqual(passesToConfirmFix(failures, passes));
  }));

it('counts rank sums as enumeration does', () =>
  holds(count(6), count(6), fc.nat(36), (m, n, most) => {
    const ways = (m, n, most) => (most < 0 ? 0 : m * n === 0 ? 1 : ways(m - 1, n, most - n) + ways(m, n - 1, most));
    expect(rankSumTail(m, n, most)).toBeCloseTo(ways(m, n, most) / ways(m, n, m * n), 9);
  }));

it('finds a clear step at its place', () =>
  holds(fc.array(share, { minLength: 20, maxLength: 80 }), share, (noise, where) => {
    const at = 8 + Math.floor(where * (noise.length - 16));
    const rise = findRise(
      noise.map((value, i) => value + (i >= at ? 5 : 0)),
      4,
    );
    expect(rise.at).toBe(at);
    expect(rise.p).toBeLessThan(0.01);
  }));

it('finds a rise in noise no more often than its p-value says', async () => {
  const noise = fc.array(fc.noBias(fc.nat(1e6)), { minLength: 40, maxLength: 40 });
  const found = (await fc.sample(noise, { seed: 1, numRuns: 2000 })).filter((values) => findRise(values, 4)?.p < 0.05);
  expect(found.length).toBeLessThan(2000 * 0.06);
});

it('keeps every finding up to the last that meets its share of the rate', () => {
  const found = [0.9, 0.029, 0.025, 0.001].map((p) => ({ p }));
  expect(discoveries(found, 5, 0.05).map(({ p }) => p)).toEqual([0.001, 0.025, 0.029]);
});
