// Reports progress. The results come from Playwright's own JSON report.
const { emit } = require('./channel.cjs');

module.exports = class {
  printsToStdio() {
    return false;
  }

  onBegin(_config, suite) {
    emit({ total: suite.allTests().length });
  }

  onTestEnd(test, { retry }) {
    if (test.ok() || retry === test.retries) emit({ ended: test.ok() ? 'passed' : 'failed' });
  }
};
