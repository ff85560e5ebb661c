const LANCZOS = [
  76.18009172947146, -86.50532032941678, 24.01409824083091, -1.231739572450155, 0.001208650973866179,
  -5.395239384953e-6,
];

function logGamma(x: number): number {
  let series = 1.000000000190015;
  for (let i = 0; i < LANCZOS.length; i++) series += LANCZOS[i]! / (x + i + 1);
  return (x + 0.5) * Math.log(x + 5.5) - (x + 5.5) + Math.log((Math.sqrt(2 * Math.PI) * series) / x);
}

const logBeta = (a: number, b: number): number => logGamma(a) + logGamma(b) - logGamma(a + b);

/** The chance of `count` events in a row when their rate is Beta(a, b). */
export function chanceOfRun(a: number, b: number, count: number): number {
  return count === 0 ? 1 : Math.exp(logBeta(a + count, b) - logBeta(a, b));
}

export function betaCdf(x: number, a: number, b: number): number {
  if (x <= 0 || x >= 1) return x <= 0 ? 0 : 1;
  return x > (a + 1) / (a + b + 2) ? 1 - lowerTail(1 - x, b, a) : lowerTail(x, a, b);
}

/** The hypergeometric series, whose terms shrink from the start below the mean. */
function lowerTail(x: number, a: number, b: number): number {
  let sum = 1;
  for (let term = 1, n = 0; term > 1e-12 * sum; n++) sum += term *= (x * (a + b + n)) / (a + 1 + n);
  return (Math.exp(a * Math.log(x) + b * Math.log1p(-x) - logBeta(a, b)) * sum) / a;
}

export function betaQuantile(share: number, a: number, b: number): number {
  let [low, high] = [0, 1];
  for (let step = 0; step < 20; step++) {
    const middle = (low + high) / 2;
    if (betaCdf(middle, a, b) < share) low = middle;
    else high = middle;
  }
  return (low + high) / 2;
}

export function median(values: ArrayLike<number>): number {
  const sorted = Float64Array.from(values).sort();
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

export function sumOf<T>(items: Iterable<T>, value: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += value(item);
  return sum;
}

export function rounded(value: number, digits = 3): number {
  return Math.round(value * 10 ** digits) / 10 ** digits;
}

/** Benjamini and Hochberg: keeps the findings among `tested` so that about `rate` of those kept are false. */
export function discoveries<T extends { readonly p: number }>(
  findings: readonly T[],
  tested: number,
  rate: number,
): T[] {
  const ranked = findings.toSorted((a, b) => a.p - b.p);
  return ranked.slice(0, ranked.findLastIndex(({ p }, rank) => p <= (rate * (rank + 1)) / tested) + 1);
}
