// Reports progress, and how the project's jest-junit names tests. The results come from Jest's own JSON report.
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { emit } = require('./channel.cjs');

async function junitOptions(rootDir) {
  const inProject = createRequire(join(process.cwd(), 'package.json'));
  inProject.resolve('jest-junit');
  const given = /(?:^|\0)(?:--config|-c)[=\0]([^\0]+)/.exec(process.argv.join('\0'))?.[1];
  const { config } = await require.main.require('jest-config').readInitialOptions(given ?? rootDir);
  const entry = config.reporters?.find((reporter) => Array.isArray(reporter) && /jest-junit/.test(reporter[0]));
  return { ...inProject('./package.json')['jest-junit'], ...entry?.[1] };
}

module.exports = class {
  constructor({ rootDir }) {
    this.rootDir = rootDir;
  }

  async onRunStart() {
    // Without jest-junit, or with a Jest too old to ask, the default names stand.
    emit({ naming: await junitOptions(this.rootDir).catch(() => ({})) });
  }

  onTestCaseResult(_file, { status }) {
    emit({ ended: status });
  }
};
