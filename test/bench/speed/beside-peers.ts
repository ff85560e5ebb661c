import { copyFileSync, cpSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { cleanEnv, ENTRY, mcp } from '../../support/whyred.js';
import { plant } from '../plant-history.js';
import { ask, printTable, race, shown, timeCli, timed } from './measure.js';
import { allureHistory, installPeers, PARSER_NAMES, parseWith, seedAllureHistory, VITEST_MCP } from './peers.js';
import { askers } from './questions.js';

const RUNS = 100;
const TESTS = 5_000;
const FIRST_BUILD = 1001;
const REPORTS = ['--reports', 'reports'];

/** Prints the table, and returns whether every ratio reached its floor. */
export async function besidePeers(root: string, { rounds, seed }) {
  installPeers();
  const workspace = join(root, 'history');
  const truth = plant(workspace, { runs: RUNS + 2 * rounds, tests: TESTS, seed });
  const later = Array.from({ length: 2 * rounds }, (_, n) => {
    const name = `build-${FIRST_BUILD + RUNS + n}.xml`;
    const folder = join(root, `later-${n}`);
    mkdirSync(folder);
    renameSync(join(workspace, 'reports', name), join(folder, name));
    return folder;
  });

  const first = await firstTriage(workspace, rounds);
  const parser = PARSER_NAMES.reduce((a, b) => (first[a] <= first[b] ? a : b));
  const asked = await laterQuestions(workspace, truth);
  const added = await addingRuns(workspace, later, rounds);
  const started = await startUp(root, rounds * 3);

  const rows = [
    ['First triage, CLI', first.cli, parser, first[parser], 3, 5],
    ['First triage, MCP', first.mcp, parser, first[parser], 3, 5],
    ...Object.entries(asked).map(([tool, ms]) => [`Later ${tool}`, ms, parser, first[parser], 30, 50]),
    ['Adding a run, CLI', added.cli, 'allure history', added.allure, 5, 10],
    ['Adding a run, running server', added.mcp, 'allure history', added.allure, 5, 10],
    ['Spawn to tools/list', started.whyred, 'vitest-mcp', started.peer, 1.5, 2],
  ];
  printTable(
    ['Work', 'whyred', 'Peer', 'Its time', 'Ratio', 'Floor', 'Goal', 'Reached'],
    rows.map(([work, own, peer, theirs, floor, goal]) => {
      const ratio = theirs / own;
      const reached = ratio >= goal ? 'goal' : ratio >= floor ? 'floor' : 'NEITHER';
      return [work, shown(own), peer, shown(theirs), `${ratio.toFixed(1)}×`, `${floor}×`, `${goal}×`, reached];
    }),
  );
  console.log(`\nParsing only: ${PARSER_NAMES.map((name) => `${name} ${shown(first[name])}`).join(', ')}.`);
  return rows.every(([, own, , theirs, floor]) => theirs / own >= floor);
}

function firstTriage(workspace, rounds) {
  const emptyStore = () => rmSync(join(workspace, '.whyred'), { recursive: true, force: true });
  return race(rounds, {
    ...Object.fromEntries(PARSER_NAMES.map((name) => [name, () => parseWith(name, join(workspace, 'reports')).ms])),
    cli() {
      emptyStore();
      return timeCli(workspace, ['triage', ...REPORTS]).ms;
    },
    async mcp() {
      emptyStore();
      let server;
      const ms = await timed(async () => ask((server = await mcp(workspace, { args: REPORTS })), 'triage'));
      await server.close();
      return ms;
    },
  });
}

async function laterQuestions(workspace, truth) {
  const server = await mcp(workspace, { args: REPORTS });
  await ask(server, 'triage');
  const times = await race(5, askers(server, { lastBuild: FIRST_BUILD + RUNS - 1, testIds: truth.flaky }));
  await server.close();
  return times;
}

async function addingRuns(workspace, later, rounds) {
  const [seeded, historyFile] = ['seeded.jsonl', 'history.jsonl'].map((name) => join(workspace, '..', name));
  seedAllureHistory(later[0], seeded, RUNS);
  const server = await mcp(workspace, { args: REPORTS });
  await ask(server, 'triage');
  let next = 0;
  /** Drops the next report into the folder, and checks that `notice` answers with its build. */
  async function add(notice) {
    const build = String(FIRST_BUILD + RUNS + next);
    cpSync(later[next++], join(workspace, 'reports'), { recursive: true });
    let listed;
    const ms = await timed(async () => (listed = await notice()));
    if (listed.runs[0].build !== build) throw new Error(`Build ${build} was not added`);
    return ms;
  }
  const times = await race(rounds, {
    allure(round) {
      copyFileSync(seeded, historyFile);
      return allureHistory(later[round], historyFile).ms;
    },
    cli: () => add(() => JSON.parse(timeCli(workspace, ['runs', '--limit', '1', '--json', ...REPORTS]).stdout)),
    mcp: () => add(() => ask(server, 'list_runs', { limit: 1 })),
  });
  await server.close();
  return times;
}

function startUp(root, rounds) {
  const cwd = join(root, 'empty');
  mkdirSync(cwd);
  const spawnToTools = (entry) => async () => {
    const client = new Client({ name: 'whyred-bench', version: '1' });
    const ms = await timed(async () => {
      await client.connect(
        new StdioClientTransport({ command: process.execPath, args: [entry], cwd, env: cleanEnv(), stderr: 'ignore' }),
      );
      await client.listTools();
    });
    await client.close();
    return ms;
  };
  return race(rounds, { whyred: spawnToTools(ENTRY), peer: spawnToTools(VITEST_MCP) });
}
