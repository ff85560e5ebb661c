import { sharedPath } from '../../support/needs.js';
import { mean, type Figure } from './data.js';
import { withProduct } from './product.js';
import { OTHER_WORDINGS } from './wordings.js';

const COMMANDS = ['triage', 'flaky', 'regressions', 'clusters', 'slow'];
const RUNS = [30, 45, 60, 90, 120];
const TESTS = [500, 1000, 2000];

export async function planted({ seeds = 20, firstSeed = 1 } = {}): Promise<Figure[]> {
  const { plant, WORDING } = await import(sharedPath('tools/plant-history.mjs'));
  const { score } = await import(sharedPath('tools/score-history.mjs'));
  const figures: Figure[] = [];
  for (const [name, wording] of Object.entries({ 'own wording': WORDING, ...OTHER_WORDINGS })) {
    const scores = [];
    for (let seed = firstSeed; seed < firstSeed + seeds; seed++) {
      const size = { runs: RUNS[seed % RUNS.length], tests: TESTS[seed % TESTS.length] };
      const write = (workspace) => plant(workspace, { ...size, seed, wording });
      await withProduct(write, async (ask, truth) => {
        const answers = {};
        for (const command of COMMANDS) answers[command] = await ask(command, { last_n: 1000 });
        scores.push(score(truth, answers));
      });
    }
    for (const key of Object.keys(scores[0])) {
      figures.push({ name: `${name}: ${key} F1`, value: mean(scores.map((one) => one[key])), least: 0.98 });
    }
  }
  return figures;
}
