// Reports progress, and how the project's jest-junit names tests. The results come from Jest's own JSON report.
// Naming a reporter on the command line turns off the configured ones, so this one passes every event on to them.
const { createRequire } = require('node:module');
const { resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
const { emit, selection } = require('./channel.cjs');

const inProject = createRequire(resolve('package.json'));

/** The project's reporters as [path, options], less those built into Jest. */
async function configuredReporters({ reporters, rootDir }) {
  const custom = (all = []) => all.filter((entry) => Array.isArray(entry) && /[\\/]/.test(entry[0]));
  if (selection().ownReporters) return custom(reporters);
  const config = /\0(?:--config|-c)[=\0]([^\0]+)/.exec(process.argv.join('\0'))?.[1];
  // A launcher such as react-scripts is the main module in Jest's place.
  const runner = Object.keys(require.cache).find((path) => /[\\/]jest-config[\\/]build[\\/]index\.js$/.test(path));
  const { globalConfig } = await require(runner).readConfig({ config, _: [] }, config ? rootDir : process.cwd());
  return custom(globalConfig.reporters);
}

function junitOptions(reporters) {
  const options = reporters.find(([path]) => /[\\/]jest-junit[\\/]/.test(path))?.[1];
  try {
    return { ...inProject('./package.json')['jest-junit'], ...options };
  } catch {
    return { ...options };
  }
}

class Reporter {
  others = [];

  constructor(globalConfig, _options, context) {
    Object.assign(this, { globalConfig, context });
  }

  async onRunStart(...args) {
    const reporters = await configuredReporters(this.globalConfig);
    emit({ naming: junitOptions(reporters) });
    for (const [path, options] of selection().ownReporters ? [] : reporters) {
      const loaded = (await import(pathToFileURL(path))).default;
      this.others.push(new (loaded.default ?? loaded)(this.globalConfig, options, this.context));
    }
    await this.tell(['onRunStart'], args);
  }

  onTestFileStart = (...args) => this.tell(['onTestFileStart', 'onTestStart'], args);
  onTestFileResult = (...args) => this.tell(['onTestFileResult', 'onTestResult'], args);
  onTestCaseStart = (...args) => this.tell(['onTestCaseStart'], args);
  onRunComplete = (...args) => this.tell(['onRunComplete'], args);

  onTestCaseResult(file, result) {
    emit({ ended: result.status });
    return this.tell(['onTestCaseResult'], [file, result]);
  }

  getLastError() {
    return this.others.map((other) => other.getLastError?.()).find(Boolean);
  }

  async tell(hooks, args) {
    for (const other of this.others) await other[hooks.find((hook) => other[hook])]?.(...args);
  }
}

module.exports = Reporter;
