// Mocha takes one reporter, and that stays the project's, so this is preloaded to listen beside it.
// It selects by pruning the suite tree, which a configured `spec` or `fgrep` cannot widen.
const { emit, errorOf, inProject, selection } = require('./channel.cjs');

// The copy that is running, wherever it was installed.
const Mocha = require(Object.keys(require.cache).find((path) => /[\\/]mocha[\\/]lib[\\/]mocha\.c?js$/.test(path)));

function prune(suite, wanted) {
  suite.tests = suite.tests.filter(wanted);
  for (const inner of suite.suites) prune(inner, wanted);
}

function listen(runner) {
  emit({ total: runner.total });
  // A retry is a copy of its test, and namesakes run one after the other.
  let ended = 0;
  const report = (test, status, error, isLast) =>
    emit({
      attempt: {
        key: String(isLast ? ended++ : ended),
        classname: test.title,
        name: test.fullTitle(),
        file: inProject(test.file),
        status,
        durationMs: test.duration,
        error: errorOf(error),
        attachments: test.attachments?.map((path) => ({ path })),
      },
      ended: isLast ? status : undefined,
    });
  runner.on('retry', (test, error) => report(test, 'failed', error, false));
  runner.on('pass', (test) => report(test, 'passed', undefined, true));
  runner.on('pending', (test) => report(test, 'skipped', undefined, true));
  runner.on('fail', (test, error) => {
    if (test.type === 'test') report(test, 'failed', error, true);
    else emit({ problem: `${test.fullTitle()} failed`, error: errorOf(error) });
  });
  runner.on('end', () => emit({ finished: true }));
}

const { run } = Mocha.prototype;
// A worker of a parallel run reports through the main process.
if (!process.env.MOCHA_WORKER_ID) {
  Mocha.prototype.run = function (...args) {
    // Tests may start a Mocha of their own.
    Mocha.prototype.run = run;
    const { pattern = '', files } = selection();
    const title = new RegExp(pattern);
    prune(this.suite, (test) => title.test(test.fullTitle()) && (!files || files.includes(inProject(test.file))));
    const runner = run.apply(this, args);
    listen(runner);
    return runner;
  };
}
