import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { sharedPath } from '../../support/needs.js';

export function records(path: string) {
  const text = gunzipSync(readFileSync(sharedPath(`datasets/${path}`))).toString();
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

export const mean = (values: readonly number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const share = (items, holds) => items.filter(holds).length / items.length;
export const harmonicMean = (a: number, b: number) => (2 * a * b) / (a + b);

export interface Figure {
  readonly name: string;
  readonly value: number;
  readonly least?: number;
  readonly most?: number;
}
