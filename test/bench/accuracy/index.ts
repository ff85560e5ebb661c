// Scores the verdicts on data with known answers: npm run bench:accuracy [-- planted ozone defects4j flakeflagger]
import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { sharedPath } from '../../support/needs.js';
import { defects4j } from './defects4j.js';
import { flakeFlagger } from './flakeflagger.js';
import { ozone } from './ozone.js';
import { planted } from './planted.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seeds: { type: 'string', default: '20' }, 'first-seed': { type: 'string', default: '1' } },
});
const BENCHMARKS = {
  planted: [
    'tools/plant-history.mjs',
    () => planted({ seeds: Number(values.seeds), firstSeed: Number(values['first-seed']) }),
  ],
  ozone: ['datasets/ozone-ci-history', ozone],
  defects4j: ['datasets/defects4j-failure-causes', defects4j],
  flakeflagger: ['datasets/flakeflagger-rerun-counts', flakeFlagger],
};

for (const name of positionals.length > 0 ? positionals : Object.keys(BENCHMARKS)) {
  if (!(name in BENCHMARKS)) throw new Error(`Choose from: ${Object.keys(BENCHMARKS).join(', ')}`);
  const [needs, measure] = BENCHMARKS[name];
  if (!existsSync(sharedPath(needs))) {
    console.log(`${name}: skipped, since ../shared/${needs} is absent`);
    continue;
  }
  console.log(name);
  for (const { name, value, least, most } of await measure()) {
    const target = [least !== undefined && `≥ ${least}`, most !== undefined && `≤ ${most}`].filter(Boolean).join(', ');
    const met = value >= (least ?? -Infinity) && value <= (most ?? Infinity);
    console.log(
      `  ${name.padEnd(48)} ${value.toFixed(3)}  ${target && `${target}: ${met ? 'met' : 'MISSED'}`}`.trimEnd(),
    );
    if (target && !met) process.exitCode = 1;
  }
}
