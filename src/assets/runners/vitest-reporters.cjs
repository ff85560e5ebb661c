// Naming a reporter on the command line turns off the configured ones. This starts them again.
const { createRequire } = require('node:module');
const { pathToFileURL } = require('node:url');
const { realpathSync } = require('node:fs');

async function builtIn(name) {
  const fromVitest = createRequire(realpathSync(process.argv[1]));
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

module.exports = async (vitest) => {
  const { reporters = [] } = (vitest.vite ?? vitest.server).config.test ?? {};
  for (const entry of Array.isArray(reporters) ? reporters : [reporters]) {
    if ([entry].flat()[0] === 'default') continue;
    const reporter = await instanceOf(entry, vitest);
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
};
