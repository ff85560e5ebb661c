// Preloaded to skip the files that were not selected: paths on the command line could only add to the project's own.
const { inProject, selection } = require('./channel.cjs');

if (process.env.NODE_TEST_CONTEXT) {
  // A process that a test forks is no test file.
  process.execArgv = process.execArgv.filter((option) => !option.includes('node-test-files.cjs'));
  if (require('node:worker_threads').isMainThread && !selection().files.includes(inProject(process.argv[1])))
    process.exit(0);
}
