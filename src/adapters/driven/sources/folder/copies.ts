import { rankOf } from '../../../../domain/intake/order.js';
import { labelOf, patternOf } from '../../../../domain/intake/path-facts.js';
import type { Arrival } from './arrivals.js';
import { isUnchanged, type FileMark } from './ledger.js';
import type { Listed } from './listing.js';

/** latest.xml, or Jenkins's lastSuccessfulBuild. */
const ALIAS = /(?:^|[/_.-])(?<!(?:ubuntu|windows|macos)-)(?:latest|current|last(\w+build)?)(?=[/.])/i;

export function isAlias({ path }: Listed): boolean {
  return ALIAS.test(path);
}

interface Original {
  readonly name: string;
  readonly mark: FileMark;
}

export interface Copies {
  /** Whether a file is a moved or copied report that is known already. If not, it is known from now on. */
  recognise(arrival: Arrival): boolean;
}

/** Equal bytes alone make no copy: a build without timestamps or durations can write the very same report again. */
export function createCopies(marks: ReadonlyMap<string, FileMark>, present: ReadonlyMap<string, Listed>): Copies {
  // Each question has its own index, so that thousands of equal files cost no more than different ones.
  const originals = new Map<string, Original[]>();
  const under = (...key: unknown[]): Original[] => originals.getOrInsertComputed(key.join('\0'), (): Original[] => []);
  const baseName = (name: string): string => name.slice(name.lastIndexOf('/') + 1);
  const isGone = ({ name, mark }: Original): boolean =>
    !present.has(name) || !isUnchanged(present.get(name)!.file, mark);
  let highest = { position: '', digests: new Set<string>() };

  function know(original: Original): void {
    const { digest, modifiedAt, label, rank } = original.mark;
    under(digest).push(original);
    if (isGone(original)) under(digest, modifiedAt).push(original);
    if (label) under(digest, label, baseName(original.name)).push(original);
    if (rank && rank[1] > highest.position) highest = { position: rank[1], digests: new Set() };
    if (rank?.[1] === highest.position) highest.digests.add(digest!);
  }
  for (const [name, mark] of marks) if (mark.digest && mark.run) know({ name, mark });

  function isCopy({ name, path, digest, modifiedAt, metadata, overwrote }: Arrival, label: string): boolean {
    const first = originals.get(digest)?.find((original) => original.name !== name);
    if (!first) return false;
    const mayBeOneBuild = ({ mark }: Original): boolean => !label || !mark.label || label === mark.label;
    if (under(digest, modifiedAt).some((moved) => moved.name !== name && mayBeOneBuild(moved))) return true;
    const isSameFile = (original: Original): boolean => {
      const theirs = present.get(original.name)?.path;
      return theirs === undefined || path.endsWith(`/${theirs}`) || theirs.endsWith(`/${path}`);
    };
    if (label && under(digest, label, baseName(name)).some(isSameFile)) return true;
    const alias = ALIAS.exec(path);
    if (alias && !label && (alias[1] || highest.digests.has(digest))) return true;
    if (metadata.startedAt === undefined || !mayBeOneBuild(first)) return false;
    return overwrote !== undefined || patternOf(first.name) !== patternOf(name);
  }

  return {
    recognise(arrival) {
      const { name, path, file, digest, metadata } = arrival;
      const label = labelOf(arrival);
      if (isCopy(arrival, label)) return true;
      know({ name, mark: { ...file, digest, label, rank: rankOf(path, metadata.build) } });
      return false;
    },
  };
}
