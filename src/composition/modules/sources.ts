import { resolve } from 'node:path';
import { HTTP } from '../../adapters/driven/http/http.js';
import type { FolderOptions } from '../../adapters/driven/sources/folder/folder-source.js';
import type { Place } from '../../adapters/driven/sources/folder/listing.js';
import { createIntake, INTAKE } from '../../application/history/intake/intake.js';
import { WhyredError } from '../../domain/errors.js';
import { GIT } from '../../ports/git.js';
import { HEALTH_CHECKS } from '../../ports/health-check.js';
import { HISTORY_STORE } from '../../ports/history-store.js';
import { REPORT_READER } from '../../ports/report-reader.js';
import { FOLDER_SOURCE, type ReportSource } from '../../ports/report-source.js';
import { MASK } from '../../ports/workspace.js';
import { ciJob } from '../config/ci-variables.js';
import { ciProviders } from '../config/sources.js';
import { feature } from '../feature.js';
import type { Setup } from '../setup.js';
import { checkoutName } from './store.js';

/** With a single configured suite, reports from anywhere are that suite's. */
function defaultSuite({ config: { suites } }: Setup): string {
  return suites?.length === 1 ? suites[0]!.name : 'default';
}

/** Where reports are looked for. The places of named suites come first, and so keep their files. */
async function reportPlaces(setup: Setup): Promise<FolderOptions['places']> {
  const { usualLocations } = await import('../../adapters/driven/sources/folder/listing.js');
  const { config, reportLocations, workspace } = setup;
  return (note) => {
    const entries = (reportLocations.length > 0 ? [] : [config.reports ?? []].flat()).map((entry) =>
      typeof entry === 'string' ? { path: entry } : entry,
    );
    const places = new Map<string, Place>();
    const add = (locations: readonly string[], suite?: string, runPer = config.runPer): void => {
      const key = JSON.stringify([suite, runPer]);
      places.set(key, {
        suite,
        runPer,
        dateOrder: config.dateOrder,
        locations: [...(places.get(key)?.locations ?? []), ...locations],
      });
    };
    for (const { name, cwd = '.', junitReport } of config.suites ?? []) {
      try {
        if (junitReport) add([setup.configuredPath(resolve(setup.configuredPath(cwd), junitReport))], name);
      } catch (error) {
        // One suite that may not be opened does not spoil questions about the others.
        if (!(error instanceof WhyredError)) throw error;
        note?.(`The reports of suite "${name}" were not read. ${error.message} ${error.remedy}`);
      }
    }
    for (const { path, suite, runPer } of entries) add([setup.configuredPath(path)], suite, runPer);
    if (reportLocations.length > 0) add(reportLocations);
    else if (config.reports === undefined) add(usualLocations(workspace));
    return [...places.values()].sort((a, b) => Number(!a.suite) - Number(!b.suite));
  };
}

export const sources = feature((provide, setup) => {
  const { config, env, workspace } = setup;

  provide(FOLDER_SOURCE, { reader: REPORT_READER, git: GIT }, async (deps) => {
    const { createFolderSource } = await import('../../adapters/driven/sources/folder/folder-source.js');
    return createFolderSource({
      ...deps,
      workspace,
      places: await reportPlaces(setup),
      defaultSuite: defaultSuite(setup),
      runPer: config.runPer,
      dateOrder: config.dateOrder,
      job: ciJob(env),
      checkout: checkoutName(setup),
    });
  });

  const providers = ciProviders(setup);
  const remote = { env, providers, settings: config.ci || {}, defaultSuite: defaultSuite(setup) };
  const configured = Boolean(config.ci);
  const local = { store: HISTORY_STORE, reader: REPORT_READER, mask: MASK, folders: FOLDER_SOURCE };
  const forCi = { http: HTTP, git: GIT, reader: REPORT_READER };

  if (providers.length === 0) provide(INTAKE, local, createIntake);
  else {
    provide(INTAKE, { ...local, ...forCi }, (deps) => {
      const open = async (): Promise<ReportSource> => {
        const { remoteSource } = await import('../../adapters/driven/sources/ci/remote.js');
        return remoteSource({ ...deps, ...remote });
      };
      return createIntake({ ...deps, remote: { open, configured } });
    });
    provide(HEALTH_CHECKS, forCi, (deps) => async (signal) => {
      const { checkRemote } = await import('../../adapters/driven/sources/ci/remote.js');
      return [await checkRemote({ ...deps, ...remote }, configured, signal)];
    });
  }

  provide(HEALTH_CHECKS, { reader: REPORT_READER, store: HISTORY_STORE }, (deps) => async () => {
    const { checkFolders } = await import('../../adapters/driven/sources/folder/health.js');
    return checkFolders((await reportPlaces(setup))(), deps, workspace);
  });
});
