import type { TestError } from '../test-case.js';
import { fileName, isTestFile, projectFrames } from './frames.js';
import { entry } from './grouping.js';
import { classOf, signatureOf, wordsOf } from './signature.js';

export interface Sample {
  readonly id: string;
  readonly error: TestError;
}

type Vector = Map<string, number>;
interface Group<T> {
  readonly members: T[];
  /** The sum of its signatures' unit vectors, and their count. */
  readonly sum: Vector;
  size: number;
}

const LEAST_SIMILARITY = 0.15;
const MOST_HOLDERS = 32;

/** Groups failures that began together by how alike their errors, stacks and tests are. */
export function similarGroups<T>(items: readonly T[], sampleOf: (item: T) => Sample): T[][] {
  if (items.length < 2) return items.map((item) => [item]);
  const features = items.map((item) => featuresOf(sampleOf(item)));
  const uses = new Map<string, number>();
  for (const own of features) for (const feature of own) uses.set(feature, (uses.get(feature) ?? 0) + 1);
  const groups = items.map((item, i): Group<T> => {
    const weights = [...features[i]!].map(
      (feature) => [feature, Math.log(1 + items.length / uses.get(feature)!)] as const,
    );
    const norm = Math.hypot(...weights.map(([, weight]) => weight));
    return { members: [item], sum: new Map(weights.map(([feature, weight]) => [feature, weight / norm])), size: 1 };
  });
  return mergeOnce(mergeOnce(groups)).map(({ members }) => members);
}

function featuresOf({ id, error }: Sample): Set<string> {
  const frames = projectFrames(error.stack, 5).filter(({ file }) => !isTestFile(file));
  return new Set([
    ...wordsOf(signatureOf(error).pattern),
    ...frames.map((frame) => `${fileName(frame.file)} ${frame.function}`),
    classOf(id),
  ]);
}

function mergeOnce<T>(groups: readonly Group<T>[]): Group<T>[] {
  const merged: Group<T>[] = [];
  const holders = new Map<string, Group<T>[]>();
  for (const group of groups) {
    const scores = new Map<Group<T>, number>();
    for (const [feature, weight] of group.sum) {
      for (const other of holders.get(feature)?.slice(-MOST_HOLDERS) ?? []) {
        scores.set(other, (scores.get(other) ?? 0) + (weight * other.sum.get(feature)!) / (group.size * other.size));
      }
    }
    let [best, most] = [group, LEAST_SIMILARITY];
    for (const [other, score] of scores) if (score > most) [best, most] = [other, score];
    for (const [feature, weight] of group.sum) {
      if (best === group || !best.sum.has(feature)) entry(holders, feature, (): Group<T>[] => []).push(best);
      if (best !== group) best.sum.set(feature, (best.sum.get(feature) ?? 0) + weight);
    }
    if (best === group) merged.push(group);
    else {
      for (const member of group.members) best.members.push(member);
      best.size += group.size;
    }
  }
  return merged;
}
