import { isAbsolute, join } from 'node:path';
import { INTAKE } from '../../application/history/intake/intake.js';
import { createSuiteService, SUITE_SERVICE } from '../../application/suites/running/suite-service.js';
import { WhyredError } from '../../domain/errors.js';
import type { Suite, Variables } from '../../domain/suite.js';
import { GIT } from '../../ports/git.js';
import { HISTORY_STORE } from '../../ports/history-store.js';
import { REPORT_READER } from '../../ports/report-reader.js';
import { SUITE_RUNNER } from '../../ports/suite-runner.js';
import { MASK } from '../../ports/workspace.js';
import type { SuiteConfig } from '../config/suites.js';
import { feature } from '../feature.js';
import type { Setup } from '../setup.js';

export const runners = feature((provide, setup) => {
  const { workspace, assetsDir } = setup;

  provide(SUITE_RUNNER, { reader: REPORT_READER }, async ({ reader }) => {
    const { createProcessRunner } = await import('../../adapters/driven/runners/process-runner.js');
    return createProcessRunner({ reader, workspace, assetsDir, env: { ...process.env, ...setup.env } });
  });

  provide(
    SUITE_SERVICE,
    { runner: SUITE_RUNNER, store: HISTORY_STORE, intake: INTAKE, git: GIT, mask: MASK },
    (deps) => {
      const configured = (setup.config.suites ?? []).map((suite) => configuredSuite(suite, setup));
      return createSuiteService({ ...deps, workspace, configured });
    },
  );
});

function configuredSuite(config: SuiteConfig, setup: Setup): Suite {
  const { cwd = '.', junitReport, runner = 'command' } = config;
  const profiles = Object.entries(config.profiles ?? {}).map(
    ([name, profile]) => [name, { ...profile, env: asText(profile.env) }] as const,
  );
  const suite = {
    ...config,
    runner,
    cwd,
    grepFlag: config.grepFlag?.trim() || undefined,
    env: asText(config.env),
    profiles: Object.fromEntries(profiles),
  };
  try {
    if (junitReport) setup.configuredPath(isAbsolute(junitReport) ? junitReport : join(cwd, junitReport));
    return { ...suite, cwd: setup.configuredPath(cwd) };
  } catch (error) {
    if (error instanceof WhyredError) return { ...suite, fault: error };
    throw error;
  }
}

function asText(variables: SuiteConfig['env'] = {}): Variables {
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, String(value)]));
}
