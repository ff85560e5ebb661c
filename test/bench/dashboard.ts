// npm run bench:dashboard -- [--rounds 3] [--seed 1]
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { availableParallelism, loadavg, tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { launchBrowser } from '../support/browser.js';
import buildOnce from '../support/build-once.mjs';
import { plant } from './plant-history.js';
import { printTable, race, shown, timeCli, timed } from './speed/measure.js';
import { allureGenerate, installPeers } from './speed/peers.js';

const SIZE = { runs: 100, tests: 5000 };
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };

/** Allure's report fetches its data, so it needs a server. Both pages get the same one. */
async function serve(root: string) {
  const server = createServer(async (request, response) => {
    const path = join(root, new URL(request.url, 'http://127.0.0.1').pathname);
    const body = await readFile(path).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { 'content-type': TYPES[extname(path)] ?? 'application/json' }).end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return server;
}

/** From navigation, with an empty cache, until the page has drawn its search box and its list of tests. */
async function timeToInteractive(browser, url: string, selectors: string[]) {
  const page = await browser.newPage();
  // Allure's page calls an analytics service, which is neither contacted nor waited for.
  await page.route(
    (address) => address.hostname !== '127.0.0.1',
    (route) => route.abort(),
  );
  const ms = await timed(async () => {
    await page.goto(url, { waitUntil: 'commit' });
    await page.waitForFunction((all) => all.every((selector) => document.querySelector(selector)), selectors);
  });
  await page.close();
  return ms;
}

function bytesIn(folder: string) {
  const files = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)));
  return files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
}

const { values } = parseArgs({
  options: { rounds: { type: 'string', default: '3' }, seed: { type: 'string', default: '1' } },
});
const rounds = Number(values.rounds);
buildOnce();
installPeers();
console.log(`Node ${process.version}, ${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}`);

const root = mkdtempSync(join(tmpdir(), 'whyred-bench-'));
const [server, browser] = await Promise.all([serve(root), launchBrowser()]);
try {
  plant(root, { ...SIZE, seed: Number(values.seed) });
  const latest = readdirSync(join(root, 'reports')).sort().at(-1);
  mkdirSync(join(root, 'one-run'));
  copyFileSync(join(root, 'reports', latest), join(root, 'one-run', latest));

  const dashboard = () => timeCli(root, ['dashboard', '--reports', 'reports']).ms;
  const written = await race(rounds, {
    first: () => (rmSync(join(root, '.whyred'), { recursive: true, force: true }), dashboard()),
    whyred: dashboard,
    allure: () => {
      rmSync(join(root, 'allure'), { recursive: true, force: true });
      return allureGenerate(join(root, 'one-run'), join(root, 'allure')).ms;
    },
  });
  const origin = `http://127.0.0.1:${server.address().port}`;
  const ready = await race(rounds, {
    whyred: () =>
      timeToInteractive(browser, `${origin}/.whyred/output/dashboard.html`, ['input', '.grid-row svg[role]']),
    allure: () => timeToInteractive(browser, `${origin}/allure/index.html`, ['input', '[data-testid^="tree-"]']),
  });
  const bytes = { whyred: bytesIn(join(root, '.whyred/output')), allure: bytesIn(join(root, 'allure')) };

  const megabytes = (size) => `${(size / 1e6).toFixed(2)} MB`;
  const row = (name, { whyred, allure }, format, target = '') => [
    name,
    format(whyred),
    format(allure),
    `${(allure / whyred).toFixed(1)}x`,
    target,
  ];
  printTable(
    ['5,000 tests', 'whyred, 100 runs', 'Allure, 1 run', 'Ratio', 'Target'],
    [
      row('Written', written, shown, '3x'),
      row('Written, importing all 100 reports first', { ...written, whyred: written.first }, shown),
      row('Interactive', ready, shown, 'sooner'),
      row('Size', bytes, megabytes, 'under 2 MB'),
    ],
  );
  if (written.allure < 3 * written.whyred || ready.allure <= ready.whyred || bytes.whyred >= 2e6) process.exitCode = 1;
} finally {
  await browser.close();
  server.close();
  rmSync(root, { recursive: true, force: true });
}
