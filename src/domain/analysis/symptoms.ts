import type { PackedRun } from '../history.js';
import { signatureOf } from './signature.js';

const WORD = /[\p{L}\p{M}]+/gu;
const MOST_NOISE = 0.25;

/**
 * Maps each error pattern of a history to its symptom. Random names cannot be told by their spelling, but they never
 * come back, so the odd word that occurs in a single failure is masked.
 */
export function symptomsOf(runs: readonly PackedRun[]): ReadonlyMap<string, string> {
  const counts = new Map<string, number>();
  for (const { failures } of runs) {
    for (const { error } of failures) {
      const { pattern } = signatureOf(error);
      counts.set(pattern, (counts.get(pattern) ?? 0) + 1);
    }
  }
  const uses = new Map<string, number>();
  const words = new Map<string, string[]>();
  for (const [pattern, count] of counts) {
    for (const word of new Set(words.getOrInsertComputed(pattern, () => pattern.match(WORD) ?? []))) {
      uses.set(word, (uses.get(word) ?? 0) + count);
    }
  }
  const isNoise = (word: string): boolean => uses.get(word) === 1;
  const symptoms = new Map<string, string>();
  for (const [pattern, all] of words) {
    const noise = all.filter(isNoise).length;
    const isOdd = noise > 0 && noise <= all.length * MOST_NOISE;
    symptoms.set(pattern, isOdd ? pattern.replace(WORD, (word) => (isNoise(word) ? '#' : word)) : pattern);
  }
  return symptoms;
}
