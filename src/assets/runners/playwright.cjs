// Reports each attempt beside the project's own reporters. Tests are named as Playwright's JUnit reporter names them.
const { emit, inProject, keep } = require('./channel.cjs');

const errorOf = ({ message, value, stack }) => ({ message: message ?? value, stack });

function failureOf({ status, errors: [first = {}, ...others] }) {
  if (status === 'passed') return { message: 'Expected to fail, but passed.' };
  const texts = [first, ...others].map(({ stack, message, value }) => stack ?? message ?? value);
  return { ...errorOf(first), stack: texts.join('\n\n') };
}

module.exports = class {
  printsToStdio() {
    return false;
  }

  onBegin(_config, suite) {
    emit({ total: suite.allTests().length });
  }

  onTestEnd(test, result) {
    const [, project, path, ...titles] = test.titlePath();
    const ran = result.status !== 'skipped' && result.status !== 'interrupted';
    const status = !ran ? 'skipped' : result.status === test.expectedStatus ? 'passed' : 'failed';
    const classname = path.replaceAll('\\', '/');
    emit({
      attempt: {
        key: test.id,
        classname,
        name: titles.filter(Boolean).join(' › '),
        project,
        group: classname,
        file: inProject(test.location.file),
        line: test.location.line,
        status,
        durationMs: result.duration,
        error: status === 'failed' ? failureOf(result) : undefined,
        output: status === 'failed' ? [...result.stdout, ...result.stderr].join('') : undefined,
        attachments: result.attachments.map(({ name, path, body, contentType }) => ({
          name,
          path: path ?? (body && keep(name, body)),
          contentType,
        })),
        skipReason: test.annotations.find(({ type }) => type === 'skip' || type === 'fixme')?.description,
        tags: test.tags,
      },
      ended: status !== 'failed' || result.retry === test.retries ? status : undefined,
    });
  }

  onError(error) {
    emit({ problem: 'Playwright failed outside any test', error: errorOf(error) });
  }

  onEnd({ status }) {
    emit({ finished: status !== 'interrupted' });
  }
};
