// Node's own JUnit reporter leaves out files, and counts a file without tests as a passed test.
const { resolve } = require('node:path');
const { emit, errorOf, inProject } = require('./channel.cjs');

let count = 0;

/** `selector` is the title of the outermost test, because a subtest runs only when that one does. */
function report({ type, data, children }, titles, selector) {
  // Older versions of Node name no class here, and "test" in their JUnit reports.
  const { classname = 'test', name, file, line, skip, todo, details } = data;
  const failure = type === 'test:fail' && todo === undefined ? details.error : undefined;
  const error = errorOf(failure?.cause ?? failure);
  const isFile = data.nesting === 0 && resolve(name) === (file ?? name);
  if (isFile || details.type === 'suite' || children.length > 0) {
    const outermost = selector ?? (details.type === 'suite' ? undefined : name);
    for (const child of children) report(child, [...titles, name], outermost);
    if (failure && failure.failureType !== 'subtestsFailed') {
      emit({ problem: `${isFile ? inProject(name) : name} failed outside any test`, error });
    }
    return;
  }
  // Node 20 lists the tests that a selection left out.
  if (skip === 'test name does not match pattern') return;
  const skipped = skip ?? todo;
  const status = failure ? 'failed' : skipped === undefined ? 'passed' : 'skipped';
  emit({
    attempt: {
      key: String(count++),
      classname,
      name,
      group: titles[0],
      file: inProject(file),
      line,
      status,
      durationMs: details.duration_ms,
      error,
      skipReason: typeof skipped === 'string' ? skipped : undefined,
      selector: selector ?? name,
    },
    ended: status,
  });
}

// eslint-disable-next-line require-yield -- it prints nothing
module.exports = async function* (events) {
  // Children end before their parent, so each depth collects them until it does.
  const waiting = [];
  for await (const { type, data } of events) {
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const test = { type, data, children: waiting.splice(data.nesting + 1).flat() };
    if (data.nesting === 0) report(test, []);
    else (waiting[data.nesting] ??= []).push(test);
  }
  emit({ finished: true });
};
