import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { start } from '../../../src/composition/start.js';

/** Lets `write` fill a reports folder, then answers commands from the product's own import, store and operations. */
export async function withProduct(write: (workspace: string) => unknown, use) {
  const workspace = mkdtempSync(join(tmpdir(), 'whyred-accuracy-'));
  mkdirSync(join(workspace, 'reports'));
  const written = write(workspace);
  const runtime = start(
    { workspace, reports: [join(workspace, 'reports')] },
    {},
    { version: '0', assetsDir: workspace },
  );
  const caller = { origin: 'cli', signal: new AbortController().signal, progress() {} } as const;
  const ask = async (command: string, input = {}) => {
    const dispatcher = runtime.current();
    const operation = dispatcher.operations.find((one) => one.command === command);
    return (await dispatcher.dispatch(operation, input, caller)).result;
  };
  try {
    return await use(ask, written);
  } finally {
    await runtime.close();
    rmSync(workspace, { recursive: true, force: true });
  }
}

const escaped = (text: string) =>
  // eslint-disable-next-line no-control-regex -- XML cannot hold these
  text.replace(/[\u0000-\u0008\u000b\u000c\u000e-\u001f]/g, '').replace(/[&<>"\n]/g, (c) => `&#${c.charCodeAt(0)};`);

/** Writes a JUnit report. A case fails when it has `text`: an exception line and its stack, as Surefire gives them. */
export function writeReport(workspace: string, { build, commit, time }, cases) {
  const properties = Object.entries({ build, commit, branch: 'main' }).map(
    ([name, value]) => `<property name="${name}" value="${value}"/>`,
  );
  const lines = cases.map(({ classname, name, text }) => {
    const open = `<testcase classname="${escaped(classname)}" name="${escaped(name)}"`;
    if (text === undefined) return `${open}/>`;
    const [, type = '', message] = /^(?:((?:\w+\.)+[\w$]+)(?::|$) ?)?([\s\S]*)/.exec(text.split(/\n\s+at /)[0]);
    return `${open}><failure type="${type}" message="${escaped(message)}">${escaped(text)}</failure></testcase>`;
  });
  writeFileSync(
    join(workspace, 'reports', `build-${build}.xml`),
    `<testsuite name="tests" timestamp="${new Date(time).toISOString()}"><properties>${properties.join('')}</properties>\n${lines.join('\n')}\n</testsuite>`,
  );
}
