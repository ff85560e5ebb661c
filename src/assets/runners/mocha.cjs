// Selects by pruning the suite tree, which a configured `spec` or `fgrep` cannot widen, and reports each attempt.
const { realpathSync } = require('node:fs');
const { createRequire } = require('node:module');
const { emit, errorOf, inProject, selection } = require('./channel.cjs');

const { Spec } = createRequire(realpathSync(process.argv[1]))('mocha').reporters;

function prune(suite, wanted) {
  suite.tests = suite.tests.filter(wanted);
  for (const inner of suite.suites) prune(inner, wanted);
}

module.exports = class extends Spec {
  constructor(runner, options) {
    super(runner, options);
    const { pattern = '', files } = selection();
    const title = new RegExp(pattern);
    prune(runner.suite, (test) => title.test(test.fullTitle()) && (!files || files.includes(inProject(test.file))));
    emit({ total: runner.suite.total() });

    // A retry is a copy of its test, and namesakes run one after the other.
    let ended = 0;
    const report = (test, status, error) =>
      emit({
        attempt: {
          key: String(ended),
          classname: test.title,
          name: test.fullTitle(),
          file: inProject(test.file),
          status,
          durationMs: test.duration,
          error: errorOf(error),
          attachments: test.attachments?.map((path) => ({ path })),
        },
      });
    const end = (status) => (test, error) => {
      report(test, status, error);
      emit({ ended: status });
      ended++;
    };
    runner.on('retry', (test, error) => report(test, 'failed', error));
    runner.on('pass', end('passed'));
    runner.on('pending', end('skipped'));
    runner.on('fail', (test, error) => {
      if (test.type === 'test') end('failed')(test, error);
      else emit({ problem: `${test.fullTitle()} failed`, error: errorOf(error) });
    });
    runner.on('end', () => emit({ finished: true }));
  }
};
