// npm run bench:sync
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startGitHubCi, startGitLabCi } from '../fakes/ci-servers.js';
import buildOnce from '../support/build-once.mjs';
import { junitXml } from '../support/junit-xml.js';
import { cli } from '../support/whyred.js';
import { printTable, shown, timed } from './speed/measure.js';

const BUILDS = 200;
const LATENCY_MS = 50;
const LEAST_RATIO = 5;
const MOST_IDLE_REQUESTS = 3;

const report = junitXml(Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`case ${n}`, true])));
const builds = Array.from({ length: BUILDS }, (_, n) => ({ id: n + 1, jobs: [{ name: 'test', report }] }));

/** Times a whole `whyred sync` into an empty store, and counts the requests of a second one. */
async function sync(server, concurrency?: number) {
  const dir = mkdtempSync(join(tmpdir(), 'whyred-bench-'));
  writeFileSync(join(dir, 'whyred.config.json'), JSON.stringify({ ci: { project: 'shop/web', concurrency } }));
  try {
    const ms = await timed(() => cli(dir, ['sync'], { env: server.env }));
    const { json } = await cli(dir, ['runs', '--window', String(BUILDS), '--json']);
    if (json.runs?.length !== BUILDS) throw new Error(`Not every build was stored: ${json.summary}`);
    const before = server.requests.length;
    await cli(dir, ['sync'], { env: server.env });
    return { ms, idle: server.requests.length - before };
  } finally {
    rmSync(dir, { recursive: true });
  }
}

buildOnce();
const rows = [];
for (const [service, start] of Object.entries({ GitLab: startGitLabCi, 'GitHub Actions': startGitHubCi })) {
  const server = await start(builds, { latencyMs: LATENCY_MS });
  const [serial, usual] = [await sync(server, 1), await sync(server)];
  await server.close();
  const ratio = serial.ms / usual.ms;
  rows.push([service, shown(usual.ms), shown(serial.ms), `${ratio.toFixed(1)}×`, String(usual.idle)]);
  if (ratio < LEAST_RATIO || usual.idle > MOST_IDLE_REQUESTS) process.exitCode = 1;
}
printTable(['Service', 'Sync', 'One request at a time', 'Ratio', 'Requests with nothing new'], rows);
