import { harmonicMean, mean, records, share, type Figure } from './data.js';
import { withProduct, writeReport } from './product.js';

/** Each batch is the only run of a new project. */
async function judge(batch) {
  const cases = batch.map(({ test, text }) => ({ classname: test.split('::')[0], name: test.split('::')[1], text }));
  return withProduct(
    (workspace) => writeReport(workspace, { build: 1, commit: 'a'.repeat(40), time: 0 }, cases),
    async (ask) => {
      const [{ clusters }, { failures }] = [await ask('clusters'), await ask('triage')];
      const seen = new Map();
      return batch.map((failure) => {
        seen.set(failure.test, (seen.get(failure.test) ?? 0) + 1);
        const id = seen.get(failure.test) > 1 ? `${failure.test} #${seen.get(failure.test)}` : failure.test;
        const cluster = clusters.find(({ tests }) => tests.includes(id));
        const { verdict } = failures.find((one) => one.id === id);
        return { ...failure, cluster, isOutage: verdict === 'outage' || cluster.kind === 'outage' };
      });
    },
  );
}

function bCubed(failures) {
  const purity = (groups, other) =>
    mean(
      [...groups.values()].flatMap((group) => group.map((one) => share(group, (peer) => peer[other] === one[other]))),
    );
  const precision = purity(
    Map.groupBy(failures, ({ cluster }) => cluster),
    'cause',
  );
  const recall = purity(
    Map.groupBy(failures, ({ cause }) => cause),
    'cluster',
  );
  return { precision, recall, f1: harmonicMean(precision, recall) };
}

export async function defects4j(): Promise<Figure[]> {
  const judged = [];
  for (const batch of Map.groupBy(
    records('defects4j-failure-causes/failures.jsonl.gz'),
    ({ batch }) => batch,
  ).values()) {
    judged.push(...(await judge(batch)));
  }
  const { precision, recall, f1 } = bCubed(judged);
  return [
    { name: 'B-cubed F1', value: f1, least: 0.9 },
    { name: 'B-cubed precision', value: precision },
    { name: 'B-cubed recall', value: recall },
    { name: 'B-cubed F1, Closure', value: bCubed(judged.filter(({ project }) => project === 'Closure')).f1 },
    { name: 'B-cubed F1, the other projects', value: bCubed(judged.filter(({ project }) => project !== 'Closure')).f1 },
    { name: 'failures called an outage', value: share(judged, ({ isOutage }) => isOutage), most: 0.02 },
  ];
}
