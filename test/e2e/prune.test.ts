import { statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { wholeBuilds, workspaceWithBuilds } from '../support/many-builds.js';
import { scratch } from '../support/scratch.js';
import { save, storesIn } from '../support/stores.js';
import { cli } from '../support/whyred.js';

const DAY_MS = 86_400_000;

/** Prunes a history whose runs are named by suite and age in days. Returns the result and the keys that are left. */
async function pruned(...args) {
  const root = scratch();
  const { history } = storesIn(root);
  for (const key of ['web 100', 'api 90', 'web 20', 'web 19 rerun', 'web 10', 'web 9 rerun']) {
    const [suite, age, scope = 'full'] = key.split(' ');
    await save(history, key, ['t'], { suite, scope, startedAt: Date.now() - Number(age) * DAY_MS });
  }
  const ended = await cli(root, ['prune', '--json', ...args]);
  const left = (await history.listRuns()).map(({ key }) => key);
  await history.close();
  return { ...ended, left };
}

it.each([
  ['--keep 1', ['web 9 rerun', 'web 10', 'api 90']],
  ['--keep 2', ['web 9 rerun', 'web 10', 'web 19 rerun', 'web 20', 'api 90']],
  ['--older-than 2w', ['web 9 rerun', 'web 10']],
  ['--older-than 30d --keep 1', ['web 9 rerun', 'web 10', 'web 19 rerun', 'web 20', 'api 90']],
  ['--keep 0 --suite web', ['api 90']],
])('prunes with %s', async (args, kept) => {
  expect(await pruned(...args.split(' '))).toMatchObject({ left: kept, json: { removed: 6 - kept.length } });
});

it.each([
  [['--keep', '1', '--dry-run'], 0],
  [[], 2],
  [['--older-than', '3m'], 2],
  [['--keep', '1', '--suite', 'wbe'], 2],
  [['--keep', '1', '--read-only'], 2],
])('removes nothing with %j', async (args, code) => {
  expect(await pruned(...args)).toMatchObject({ code, left: { length: 6 } });
});

it('gives the space back, and does not import the pruned reports again', async () => {
  const root = workspaceWithBuilds(30, 3_000);
  const size = () => statSync(join(root, '.whyred/history.db')).size;
  await cli(root, ['import']);
  const before = size();
  await cli(root, ['prune', '--keep', '2']);
  expect(size()).toBeLessThan(before / 3);
  utimesSync(join(root, 'reports/build-1.xml'), new Date(), new Date());
  expect((await cli(root, ['import', '--json'])).json.added).toBe(0);
  const { history } = storesIn(root);
  expect(await wholeBuilds(history, 3_000)).toEqual([29, 30]);
  expect((await history.testDirectory()).numberOf('C::only in 1 no 0')).toBeUndefined();
  await history.close();
});
