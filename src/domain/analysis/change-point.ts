import { median } from './statistics.js';

export interface Shift {
  /** The place of the first value after the shift. */
  readonly at: number;
  /** The chance of so clear a rise somewhere in a series that has none. */
  readonly p: number;
}

/** Exact counting costs little up to here, and the normal curve is far off only in this tail. */
const EXACT_UP_TO = 100;

/** Finds where a series most clearly rises, by rank sums, so that a few wild values mislead it little. */
export function findRise(values: readonly number[], leastSide: number): Shift | undefined {
  const count = values.length;
  if (count < 2 * leastSide) return undefined;
  const ranks = ranksOf(values);
  let best = { at: 0, z: 0, inversions: 0 };
  for (let at = 1, sum = 0; at <= count - leastSide; at++) {
    sum += ranks[at - 1]!;
    const pairs = at * (count - at);
    const inversions = sum - (at * (at + 1)) / 2;
    const z = (pairs / 2 - inversions) / Math.sqrt((pairs * (count + 1)) / 12);
    if (at >= leastSide && z > best.z) best = { at, z, inversions };
  }
  if (best.at === 0) return undefined;
  const { at, z, inversions } = best;
  const single = inversions <= EXACT_UP_TO ? rankSumTail(at, count - at, Math.ceil(inversions)) : normalTail(z);
  // Neighbouring splits nearly agree, so trying them all costs less than their number (Miller and Siegmund, 1982).
  const tries = Math.min(count - 2 * leastSide + 1, 1 + z * z * Math.log((count - leastSide) / leastSide));
  return { at: refined(values, at), p: Math.min(1, single * tries) };
}

/** Ranks cannot see how wide a gap is, so the place is settled by which of the two levels each value is nearer to. */
function refined(values: readonly number[], rough: number): number {
  const [before, after] = [median(values.slice(0, rough)), median(values.slice(rough))];
  let [at, most] = [rough, -Infinity];
  for (let i = 1, gain = 0; before < after && i < values.length; i++) {
    gain += Math.abs(values[i - 1]! - after) - Math.abs(values[i - 1]! - before);
    if (gain > most) [at, most] = [i, gain];
  }
  return at;
}

/** From 1; equal values share their mean rank. */
function ranksOf(values: readonly number[]): Float64Array {
  const order = Array.from(values, (_, i) => i).sort((a, b) => values[a]! - values[b]!);
  const ranks = new Float64Array(order.length);
  for (let start = 0, end = 0; start < order.length; start = end) {
    while (end < order.length && values[order[end]!] === values[order[start]!]) end++;
    for (let i = start; i < end; i++) ranks[order[i]!] = (start + end + 1) / 2;
  }
  return ranks;
}

/** The chance that at most `most` of the m × n pairs are out of order: terms of the Gaussian binomial coefficient. */
export function rankSumTail(m: number, n: number, most: number): number {
  const terms = new Float64Array(most + 1);
  terms[0] = 1;
  const [few, many] = m < n ? [m, n] : [n, m];
  for (let i = 1; i <= few; i++) {
    for (let u = most; u >= many + i; u--) terms[u]! -= terms[u - many - i]!;
    for (let u = i; u <= most; u++) terms[u]! += terms[u - i]!;
    for (let u = 0; u <= most; u++) terms[u]! *= i / (many + i);
  }
  return terms.reduce((sum, term) => sum + term);
}

/** Börjesson and Sundberg's closed form, within 0.3% of the true tail. */
function normalTail(z: number): number {
  return Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI) / (0.661 * z + 0.339 * Math.sqrt(z * z + 5.51));
}
