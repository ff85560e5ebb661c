import type { Precedent } from '../../../domain/intake/gaps.js';
import { isFromService, namesBuild } from '../../../domain/intake/join-run.js';
import { mostlyShared } from '../../../domain/intake/retries.js';
import { addsNothingTo, sameCommit } from '../../../domain/run.js';
import { baseId } from '../../../domain/test-case.js';
import type { HistoryStore } from '../../../ports/history-store.js';
import type { Delivery } from '../../../ports/report-source.js';

/** After this many runs in a row without a part, the suite is taken to have changed. */
const RUNS_COMPARED = 3;

/** The key of the run that a delivery belongs to. Sources know one build by different facts, and so by different keys. */
export async function keyFor({ facts, pieces }: Delivery, store: HistoryStore): Promise<string> {
  const { key, suite, build, commit, branch, environment, url, source } = facts;
  if (namesBuild(key) && build !== undefined) {
    const namesakes = await store.listRuns({ build });
    if (namesakes.some((run) => run.key === key)) return key;
    const isSameBuild = namesakes.find((run) => {
      // In a folder, numbers may start again. A run of whyred's own is not made of parts that can be joined.
      if (run.suite !== suite || run.source === 'runner' || (run.source === 'folder' && source === 'folder'))
        return false;
      if (run.environment !== environment) return false;
      // The jobs of a pull request see a merge commit, which the service does not list.
      if (url !== undefined && run.url === url) return true;
      return commit && run.commit ? sameCommit(commit, run.commit) : (branch ?? run.branch) === (run.branch ?? branch);
    });
    return isSameBuild?.key ?? key;
  }
  if (source !== 'import' || namesBuild(key) || commit === undefined) return key;

  // Imports of one commit that name neither build nor shard are parts of one run, until one repeats its tests.
  const earlier = (await store.listRuns({ suite, commitPrefix: commit.toLowerCase() })).filter(
    (run) =>
      run.source === source && run.build === undefined && run.environment === environment && run.dirty === facts.dirty,
  );
  const digests = pieces.map(({ digest }) => ({ digest, name: '' }));
  for (const run of earlier) if (addsNothingTo(await store.parts(run.id), digests)) return run.key;
  const [latest] = earlier;
  if (!latest) return key;
  const ran = new Set((await store.results(latest.id)).map(baseId));
  const tests = pieces.flatMap(({ report }) => report.cases);
  return mostlyShared(tests.filter((test) => ran.has(baseId(test))).length, tests.length, ran.size) ? key : latest.key;
}

/** The whole runs just before a delivery's, of its branch if that has any, when all of them have more tests. */
export async function precedentsOf(
  { facts, pieces }: Delivery,
  key: string,
  store: HistoryStore,
): Promise<Precedent[]> {
  // A service lists a build's jobs, so nothing need be inferred.
  if (isFromService(facts) || facts.scope !== 'full') return [];
  const { suite, environment, startedAt } = facts;
  const before = async (branch?: string): Promise<Precedent['run'][]> =>
    (await store.listRuns({ suite, branch, scope: 'full', limit: 2 * RUNS_COMPARED }))
      .filter((run) => run.key !== key && run.startedAt <= startedAt && run.environment === environment)
      .filter((run) => run.source === facts.source)
      .slice(0, RUNS_COMPARED);
  let runs = await before(facts.branch);
  if (runs.length === 0 && facts.branch !== undefined) runs = await before();
  const whole = runs.filter(({ outcome }) => outcome === 'passed' || outcome === 'failed');
  const tests = pieces.reduce((count, { report }) => count + report.cases.length, 0);
  if (whole.some(({ totals }) => totals.tests <= tests)) return [];
  return Promise.all(whole.map(async (run) => ({ run, parts: await store.parts(run.id) })));
}
