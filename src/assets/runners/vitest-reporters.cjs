// Naming a reporter on the command line turns off the configured ones. This starts them again.
const { createRequire } = require('node:module');
const { pathToFileURL } = require('node:url');
const { realpathSync } = require('node:fs');

const fromVitest = createRequire(realpathSync(process.argv[1]));

async function builtIn(name) {
  const load = (entry) => import(new URL(`dist/${entry}.js`, pathToFileURL(fromVitest.resolve('vitest/package.json'))));
  return ((await load('node')).ReportersMap ?? (await load('reporters')).ReportersMap)[name];
}

async function instanceOf(entry, vitest) {
  const [name, options = {}] = [entry].flat();
  if (typeof name !== 'string') return name;
  const path = name === 'html' ? '@vitest/ui/reporter' : name;
  const load = () => (vitest.import ? vitest.import(path) : vitest.runner.executeId(path));
  return new ((await builtIn(name)) ?? (await load()).default)(options);
}

/** Vitest 5 overwrites these with its resolved settings, which name whyred's own reporter, so the file is read again. */
async function settingsAsWritten(vitest) {
  const { test, configFile, root, mode, inlineConfig } = (vitest.vite ?? vitest.server).config;
  if (test !== vitest.config) return test;
  if (!configFile) return undefined;
  const { loadConfigFromFile } = await import(pathToFileURL(fromVitest.resolve('vite')));
  const use = { command: 'serve', mode };
  return (await loadConfigFromFile(use, configFile, root, 'silent', undefined, inlineConfig.configLoader))?.config.test;
}

module.exports = async (vitest) => {
  const { reporters = [] } = (await settingsAsWritten(vitest)) ?? {};
  for (const entry of Array.isArray(reporters) ? reporters : [reporters]) {
    if ([entry].flat()[0] === 'default') continue;
    const reporter = await instanceOf(entry, vitest);
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
};
