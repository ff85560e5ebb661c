import type { TestError } from '../test-case.js';
import { featuresOf, type Vector } from './features.js';
import { groupsOf } from './grouping.js';
import { classOf, signatureOf } from './signature.js';

export interface Sample {
  readonly id: string;
  readonly error: TestError;
  readonly symptom: string;
}

interface Group<T> {
  readonly members: T[];
  /** The sum of its members' unit vectors. */
  readonly sum: Vector;
}

const LEAST_SIMILARITY = 0.21;
/** A fault that has broken many tests is the likelier owner of one more, up to this many. */
const LARGE = 27;
/** Groups compared with each other at a time, which keeps the work in step with the number of failures. */
const BLOCK = 100;
/** Members that speak for failures with one error. */
const SPOKESMEN = 30;
const UNRELATED = 3;

/** Groups failures that began together by how alike their errors, stacks and tests are. */
export function similarGroups<T extends Sample>(samples: readonly T[]): T[][] {
  const alike = groupsOf(samples, (one) =>
    signatureOf(one.error).generic ? `${one.symptom}\n${classOf(one.id)}` : one.symptom,
  );
  if (alike.length < 2) return alike;
  let groups = weighted(alike.sort((a, b) => (a[0]!.id < b[0]!.id ? -1 : 1)));
  for (let before = Infinity; groups.length <= before / 2 && before > BLOCK;) {
    before = groups.length;
    const all = groups;
    groups = Array.from({ length: Math.ceil(before / BLOCK) }, (_, i) =>
      merged(all.slice(i * BLOCK, (i + 1) * BLOCK)),
    ).flat();
  }
  return groups.map(({ members }) => members);
}

/** Weighs each feature by its rarity among the failing classes. */
function weighted<T extends Sample>(alike: readonly T[][]): Group<T>[] {
  const described = alike.map((members) => {
    const spokesmen = members.slice(0, SPOKESMEN);
    const classes = new Set(spokesmen.map(({ id }) => classOf(id))).size;
    const names = new Set(spokesmen.map(({ id }) => id.slice(classOf(id).length))).size;
    // One error in unrelated tests is its own explanation: where those tests live says nothing more.
    const isSelfEvident = Math.min(classes, names) >= UNRELATED;
    return spokesmen.map(({ id, error }) => ({ owner: classOf(id), features: featuresOf(id, error, isSelfEvident) }));
  });
  const owners = Map.groupBy(described.flat(), ({ owner }) => owner);
  const uses = new Map<string, number>();
  for (const owned of owners.values()) {
    for (const { features } of owned) for (const feature of features.keys()) add(uses, feature, 1 / owned.length);
  }
  return alike.map((members, i) => {
    const sum: Vector = new Map();
    for (const { features } of described[i]!) {
      let squares = 0;
      for (const [feature, weight] of features) {
        const rare = weight * Math.log(1 + owners.size / Math.max(1, uses.get(feature)!));
        features.set(feature, rare);
        squares += rare * rare;
      }
      for (const [feature, weight] of features) add(sum, feature, weight / Math.sqrt(squares));
    }
    return { members, sum };
  });
}

function add(vector: Vector, feature: string, weight: number): void {
  vector.set(feature, (vector.get(feature) ?? 0) + weight);
}

/** Joins the two groups whose centres point most alike, until none do. */
function merged<T>(block: readonly Group<T>[]): Group<T>[] {
  const groups: (Group<T> | undefined)[] = [...block];
  const dots = dotProducts(block);
  const pulls = block.map(pullOf);
  for (;;) {
    let [most, into, from] = [LEAST_SIMILARITY, -1, -1];
    for (let i = 0; i < groups.length; i++) {
      if (!groups[i]) continue;
      for (let j = i + 1; j < groups.length; j++) {
        if (!groups[j] || dots[i]![j] === 0) continue;
        const similarity = (dots[i]![j]! / Math.sqrt(dots[i]![i]! * dots[j]![j]!)) * Math.max(pulls[i]!, pulls[j]!);
        if (similarity > most) [most, into, from] = [similarity, i, j];
      }
    }
    if (into < 0) return groups.filter((group) => group !== undefined);
    const [kept, gone] = [groups[into]!, groups[from]!];
    for (const member of gone.members) kept.members.push(member);
    for (const [feature, weight] of gone.sum) add(kept.sum, feature, weight);
    const own = dots[into]![into]! + dots[from]![from]! + 2 * dots[into]![from]!;
    dots.forEach((row, k) => (row[into] = dots[into]![k] = row[into]! + row[from]!));
    dots[into]![into] = own;
    pulls[into] = pullOf(kept);
    groups[from] = undefined;
  }
}

function pullOf({ members }: Group<unknown>): number {
  return Math.cbrt(Math.min(LARGE, members.length));
}

function dotProducts(groups: readonly Group<unknown>[]): Float64Array[] {
  const dots = groups.map(() => new Float64Array(groups.length));
  const holders = new Map<string, { at: number; weight: number }[]>();
  groups.forEach(({ sum }, at) => {
    for (const [feature, weight] of sum) {
      const others = holders.getOrInsertComputed(feature, () => []);
      others.push({ at, weight });
      for (const other of others) dots[other.at]![at] = dots[at]![other.at]! += weight * other.weight;
    }
  });
  return dots;
}
