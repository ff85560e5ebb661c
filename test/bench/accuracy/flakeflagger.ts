import { randomSource } from '../plant-history.js';
import { mean, records, share, type Figure } from './data.js';
import { withProduct, writeReport } from './product.js';

const LENGTHS = [10, 14, 20, 30, 60, 100];
const DRAWS = 8;

/** Draws histories of one commit from each flaky test's known rate. The others never fail, so they get no interval. */
export async function flakeFlagger(): Promise<Figure[]> {
  const tests = records('flakeflagger-rerun-counts/tests.jsonl.gz')
    .filter(({ failed, passed }) => failed > 0 && passed > 0)
    .map(({ project, failed, passed }, i) => ({
      classname: `${project}.Case${i}`,
      name: 'test',
      rate: failed / (failed + passed),
    }));
  const rates = new Map(tests.map(({ classname, rate }) => [`${classname}::test`, rate]));
  const random = randomSource(1).next;
  const write = (length: number) => (workspace: string) => {
    for (let build = 1; build <= length; build++) {
      const cases = tests.map((test) => ({
        ...test,
        text: random() < test.rate ? 'java.lang.AssertionError' : undefined,
      }));
      writeReport(workspace, { build, commit: 'a'.repeat(40), time: build * 3_600_000 }, cases);
    }
  };
  const figures: Figure[] = [];
  for (const length of LENGTHS) {
    const listed = [];
    for (let draw = 0; draw < DRAWS; draw++)
      listed.push(...(await withProduct(write(length), (ask) => ask('flaky'))).tests);
    const held = share(listed, ({ id, interval: [low, high] }) => low <= rates.get(id) && rates.get(id) <= high);
    figures.push({ name: `90% intervals that hold the rate, ${length} runs`, value: held });
  }
  const overall = mean(figures.map(({ value }) => value));
  return [{ name: '90% intervals that hold the rate', value: overall, least: 0.87, most: 0.93 }, ...figures];
}
