import type { Cluster } from '../analysis/findings.js';
import { fingerprint } from '../analysis/signature.js';
import type { Failure, PackedRun, TestDirectory } from '../history.js';

/** Each failure's index in `clusters`. A failure that is in none has no entry. */
export function causeIndexes(
  runs: readonly PackedRun[],
  directory: TestDirectory,
  clusters: readonly Cluster[],
): Map<Failure, number> {
  const clustersOfTest = new Map<string, number[]>();
  clusters.forEach(({ tests }, index) => {
    for (const id of tests) (clustersOfTest.get(id) ?? clustersOfTest.set(id, []).get(id)!).push(index);
  });
  const builds = clusters.map((cluster) => new Set(cluster.builds));
  const indexes = new Map<Failure, number>();
  for (const { run, failures } of runs) {
    for (const failure of failures) {
      const id = directory.idOf(failure.test);
      const candidates = clustersOfTest.get(id)?.filter((index) => builds[index]!.has(run.build ?? run.id)) ?? [];
      const own = candidates.length > 1 ? fingerprint(id, failure.error) : undefined;
      const index = candidates.find((candidate) => !own || clusters[candidate]!.fingerprints.includes(own));
      if (index !== undefined) indexes.set(failure, index);
    }
  }
  return indexes;
}
