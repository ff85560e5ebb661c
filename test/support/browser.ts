import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const RUNNERS = fileURLToPath(new URL('../runners/', import.meta.url));
export const RUNNER_MODULES = `${RUNNERS}node_modules`;
export const CHROMIUM = process.env.CHROMIUM_PATH ?? '/usr/bin/chromium';
const require = createRequire(`${RUNNERS}package.json`);

export const hasBrowser = existsSync(CHROMIUM) && existsSync(`${RUNNER_MODULES}/playwright-core`);

export function launchBrowser() {
  // Chromium cannot make its sandbox as root.
  return require('playwright-core').chromium.launch({
    executablePath: CHROMIUM,
    chromiumSandbox: process.getuid?.() !== 0,
  });
}

/** axe's serious and critical findings on the page as it stands. */
export async function seriousViolations(page) {
  await page.addScriptTag({ path: require.resolve('axe-core/axe.min.js') });
  const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`));
}
