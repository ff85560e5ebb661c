import { plant } from '../bench/plant-history.js';
import { scratch } from '../support/scratch.js';
import { cli, mcp } from '../support/whyred.js';

const idsOf = (tests) => tests.map(({ id }) => id).sort();
let dir, truth;
beforeAll(() => (truth = plant((dir = scratch()), { runs: 60, tests: 600, seed: 7 })));
const ask = async (...args) => (await cli(dir, [...args, '--json'])).json;

it('finds what was planted in a history', async () => {
  const flaky = idsOf((await ask('flaky')).tests).filter((id) => !truth.flakyUnscored.includes(id));
  expect(flaky).toEqual(truth.flaky.toSorted());
  expect(idsOf((await ask('slow')).degrading)).toEqual(truth.slower.toSorted());
  const { incidents } = await ask('regressions');
  expect(incidents.flatMap(({ tests, firstBad }) => tests.map((id) => `${id} ${firstBad.build}`)).sort()).toEqual(
    truth.regressions.map(({ id, firstBadBuild }) => `${id} ${firstBadBuild}`).sort(),
  );
  const outages = (await ask('clusters')).clusters.filter(({ kind }) => kind === 'outage');
  expect(new Set(outages.flatMap(({ builds }) => builds))).toEqual(new Set(truth.outageBuilds));
  const verdicts = (await ask('triage')).failures.map(({ id, verdict }) => ({ id, verdict }));
  expect(verdicts).toEqual(expect.arrayContaining(truth.latest));
});

it('gives the same conclusions over MCP, within the size of a reply', async () => {
  const server = await mcp(dir);
  const tools = {
    triage: 'triage',
    flaky: 'find_flaky_tests',
    regressions: 'detect_regressions',
    clusters: 'get_failure_clusters',
    slow: 'get_slowest_tests',
    trend: 'get_pass_rate_trend',
  };
  try {
    for (const [command, tool] of Object.entries(tools)) {
      const { data, bytes } = await server.call(tool);
      expect(data.summary).toBe((await ask(command)).summary);
      expect(bytes).toBeLessThanOrEqual(8192);
    }
  } finally {
    await server.close();
  }
});
