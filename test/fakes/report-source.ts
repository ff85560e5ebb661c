import { buildKey } from '../../src/domain/intake/join-run.js';

/** Serves `builds`, each `{ id, commit, tests }` with the tests of `junitXml`, and sees later additions. */
export function fakeReportSource(builds) {
  return {
    name: 'fake source',
    async collect(receiver, work) {
      const known = await receiver.marks('fake:');
      for (const [done, { id, commit, tests }] of builds.entries()) {
        work.signal.throwIfAborted();
        if (known.has(`fake:${id}`)) continue;
        work.progress({ message: 'Reading', done, total: builds.length });
        const cases = Object.entries(tests).map(([name, result]) => ({
          ...{ classname: 'shop', name, group: 'shop', durationMs: 500 },
          ...(result === true ? { status: 'passed' } : { status: 'failed', error: { message: result } }),
        }));
        const said = { suite: 'default', build: String(id), commit, startedAt: id };
        await receiver.deliver({
          facts: { ...said, key: buildKey(said), source: 'folder', scope: 'full' },
          pieces: [
            { digest: String(id), report: { file: 'fake', format: 'junit', cases, problems: [], metadata: {} } },
          ],
          marks: new Map([[`fake:${id}`, 'read']]),
        });
      }
    },
  };
}
