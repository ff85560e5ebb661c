// Vitest's JSON report drops retries, hook errors and unhandled rejections, so the tasks are read here.
const { resolve } = require('node:path');
const { emit, errorOf, inProject, selection } = require('./channel.cjs');
const startConfiguredReporters = require('./vitest-reporters.cjs');

module.exports = class {
  reported = new Set();

  async onInit(vitest) {
    this.root = vitest.config.root;
    if (!selection().ownReporters) await startConfiguredReporters(vitest);
  }

  onTestCaseResult(test) {
    emit({ ended: test.result().state });
  }

  onTestModuleEnd({ task }) {
    this.reportFile(task);
  }

  onTestRunEnd(modules, errors) {
    this.onFinished(
      modules.map(({ task }) => task),
      errors,
    );
  }

  /** The only hook of Vitest 1 and 2. Vitest 3 calls it as well as the newer ones. */
  onFinished(files = [], errors = []) {
    if (this.finished) return;
    this.finished = true;
    for (const file of files) this.reportFile(file);
    for (const error of errors) emit({ problem: 'An error was thrown outside any test', error: errorOf(error) });
    emit({ finished: true });
  }

  reportFile(file) {
    if (this.reported.has(file.id)) return;
    this.reported.add(file.id);
    this.reportSuite(file, file, []);
  }

  reportSuite(suite, file, titles) {
    for (const error of suite.result?.errors ?? []) {
      emit({ problem: `${[file.name, ...titles].join(' > ')} failed outside any test`, error: errorOf(error) });
    }
    for (const task of suite.tasks) {
      if (task.type === 'suite') this.reportSuite(task, file, [...titles, task.name]);
      else this.reportTest(task, file, [...titles, task.name]);
    }
  }

  reportTest(task, file, titles) {
    const { state, errors = [], retryCount = 0, duration, note } = task.result ?? {};
    const test = {
      key: task.id,
      classname: file.name,
      name: titles.join(' > '),
      file: inProject(file.filepath),
      line: task.location?.line,
    };
    const status = { pass: 'passed', fail: 'failed' }[state] ?? 'skipped';
    for (let i = 0; i < retryCount; i++) emit({ attempt: { ...test, status: 'failed', error: errorOf(errors[i]) } });
    const attachments = (task.annotations ?? []).flatMap(({ message, attachment }) =>
      attachment?.path
        ? { name: message, path: resolve(this.root, attachment.path), contentType: attachment.contentType }
        : [],
    );
    const error = errorOf(errors[retryCount] ?? errors.at(-1));
    const output = task.logs?.map(({ content }) => content).join('');
    emit({ attempt: { ...test, status, durationMs: duration, error, output, attachments, skipReason: note } });
  }
};
