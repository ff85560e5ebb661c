import { writeFileSync } from 'node:fs';
import { once } from 'node:events';
import { baseId } from '../../src/domain/test-case.js';

/** Plays back test cases. With HANG set, it waits to be cancelled, under a process id that none has. */
export function fakeSuiteRunner(cases) {
  const turns = new Map();
  const result = (ending) => ({ command: 'fake', ending, durationMs: 1, output: '' });
  const isSelected = (test, { filter, tests, filesOf }) =>
    (filter === undefined || test.name.toLowerCase().includes(filter.toLowerCase())) &&
    (!tests || tests.some((each) => baseId(each) === baseId(test))) &&
    (!filesOf || filesOf.some(({ file }) => file === test.file));
  return {
    async run(_suite, request, { signal, progress }) {
      if (request.env?.HANG) {
        writeFileSync(request.env.HANG, String(2 ** 22));
        await once(signal, 'abort');
        return { ...result({ kind: 'cancelled' }), reports: [] };
      }
      const selected = cases.filter((test) => isSelected(test, request));
      progress({ message: 'Running', done: selected.length });
      return {
        ...result({ kind: 'exited', code: Number(selected.some(({ status }) => status === 'failed')) }),
        reports: [{ file: 'fake', format: 'junit', cases: selected, problems: [], metadata: {} }],
      };
    },
    runCommand: async () => result({ kind: 'exited', code: 0 }),
    inTurn(suite, _cwd, _work, task) {
      const turn = Promise.allSettled([turns.get(suite.name)]).then(task);
      turns.set(suite.name, turn);
      return turn;
    },
    reportLocations: () => [],
    commandLine: async () => 'true',
    check: async () => ({ status: 'ok', detail: 'Plays back its cases.' }),
  };
}
