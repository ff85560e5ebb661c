import { isAbsolute, join } from 'node:path';
import { INTAKE } from '../../application/history/intake/intake.js';
import { checkSuites } from '../../application/suites/running/check-suites.js';
import { suiteFinder, type ConfiguredSuite } from '../../application/suites/running/suite-finder.js';
import { createSuiteService, SUITE_SERVICE } from '../../application/suites/running/suite-service.js';
import { WhyredError } from '../../domain/errors.js';
import type { Variables } from '../../domain/suite.js';
import { COVERAGE_READER } from '../../ports/coverage-reader.js';
import { GIT } from '../../ports/git.js';
import { HEALTH_CHECKS } from '../../ports/health-check.js';
import { HISTORY_STORE } from '../../ports/history-store.js';
import { PROJECT_DETECTOR } from '../../ports/project-detector.js';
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
    PROJECT_DETECTOR,
    {},
    async () => (await import('../../adapters/driven/runners/detector.js')).projectDetector,
  );

  provide(
    SUITE_SERVICE,
    {
      runner: SUITE_RUNNER,
      detector: PROJECT_DETECTOR,
      coverage: COVERAGE_READER,
      store: HISTORY_STORE,
      intake: INTAKE,
      git: GIT,
      mask: MASK,
    },
    ({ detector, ...deps }) => {
      const configured = (setup.config.suites ?? []).map((suite) => configuredSuite(suite, setup));
      return createSuiteService({ ...deps, finder: suiteFinder(configured, detector, workspace) });
    },
  );

  provide(
    HEALTH_CHECKS,
    { suites: SUITE_SERVICE, runner: SUITE_RUNNER },
    ({ suites, runner }) =>
      (signal) =>
        checkSuites(suites, runner, signal),
  );
});

function configuredSuite(config: SuiteConfig, setup: Setup): ConfiguredSuite {
  const { cwd = '.', junitReport, grepFlag } = config;
  const profiles = Object.entries(config.profiles ?? {}).map(
    ([name, profile]) => [name, { ...profile, env: asText(profile.env) }] as const,
  );
  const suite = {
    ...config,
    runner: config.runner ?? (junitReport || grepFlag?.trim() ? 'command' : undefined),
    cwd,
    grepFlag: grepFlag?.trim() || undefined,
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
