import { join } from 'node:path';
import { createWorkspace } from '../../src/adapters/driven/files/workspace.js';
import { reportReader } from '../../src/adapters/driven/formats/report-reader.js';
import { createGit } from '../../src/adapters/driven/git/git.js';
import { createHttp } from '../../src/adapters/driven/http/client.js';
import { remoteSource } from '../../src/adapters/driven/sources/ci/remote.js';
import { createFolderSource } from '../../src/adapters/driven/sources/folder/folder-source.js';
import { createIntake } from '../../src/application/history/intake/intake.js';
import { createMask } from '../../src/domain/secrets.js';
import { fakeHistoryStore } from '../fakes/history-store.js';
import { testCall } from './call.js';
import { junitXml } from './junit-xml.js';

/** A JUnit report with a timestamp, given as a date or as epoch milliseconds. */
export function datedXml(at: string | number, tests, properties = {}) {
  return junitXml(tests, properties).replace('<testsuite ', `<testsuite timestamp="${new Date(at).toISOString()}" `);
}

/** The intake of `root`/reports, with the real reader and git, over an in-memory store. */
export function intakeOf(
  root: string,
  { store = fakeHistoryStore(), runPer, job, folders, remote, reader = reportReader } = {},
) {
  const places = () => [{ locations: [join(root, 'reports')], runPer }];
  const options = { reader, git: createGit(root), workspace: createWorkspace(root), places, job };
  const intake = createIntake({
    ...{ store, reader, mask: createMask() },
    folders: folders ?? createFolderSource({ ...options, defaultSuite: 'default', checkout: '' }),
    remote: remote && { open: async () => remote, configured: true },
  });
  const call = testCall();
  /** Oldest first. */
  const stored = async () => (await store.listRuns()).toReversed();
  return {
    intake,
    store,
    call,
    stored,
    runs: () => intake.catchUp(call, { remote: true }).then(stored),
    statuses: async (run) => Object.fromEntries((await store.results(run.id)).map(({ id, status }) => [id, status])),
  };
}

/** "12 failed 3": a run's build, outcome and number of tests. */
export function brief(runs) {
  return runs.map(({ build, outcome, totals }) =>
    [build, outcome, totals.tests].filter((each) => each !== undefined).join(' '),
  );
}

/** The real source for a CI stand-in's project. */
export function ciSourceOf(server, settings = {}) {
  return remoteSource({
    env: server.env,
    http: createHttp({ backoffMs: 1 }),
    git: { remoteUrl: async () => 'git@127.0.0.1:shop/web.git' },
    reader: reportReader,
    defaultSuite: 'default',
    providers: [server.env.GITLAB_URL ? 'gitlab' : 'github'],
    settings,
  });
}
