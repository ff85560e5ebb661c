// npm run bench -- [peers | scale] [--rounds 3] [--seed 1]
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import buildOnce from '../../support/build-once.mjs';
import { atScale } from './at-scale.js';
import { besidePeers } from './beside-peers.js';

const PARTS = { peers: besidePeers, scale: atScale };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '3' }, seed: { type: 'string', default: '1' } },
});
const chosen = positionals.length > 0 ? positionals : Object.keys(PARTS);
if (chosen.some((name) => !(name in PARTS))) throw new Error(`The parts are ${Object.keys(PARTS).join(' and ')}.`);

buildOnce();
console.log(
  `Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`,
);
const root = mkdtempSync(join(tmpdir(), 'whyred-bench-'));
try {
  for (const name of chosen) {
    if (!(await PARTS[name](root, { rounds: Number(values.rounds), seed: Number(values.seed) }))) process.exitCode = 1;
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}
