import { statSync } from 'node:fs';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { WhyredError } from '../../../domain/errors.js';
import type { Report } from '../../../domain/report.js';
import type { RunnerKind, Suite } from '../../../domain/suite.js';
import { baseId, type TestCase } from '../../../domain/test-case.js';
import type { ReportReader } from '../../../ports/report-reader.js';
import type { RunRequest, SuiteRunner } from '../../../ports/suite-runner.js';
import type { Workspace } from '../../../ports/workspace.js';
import { runProcess } from '../processes/run-process.js';
import { quote, typed } from '../processes/shell.js';
import { checkSuite } from './check.js';
import type { Collected, Driver, Session } from './driver.js';
import { plainCommand } from './drivers/command.js';
import { jest } from './drivers/jest.js';
import { maven } from './drivers/maven.js';
import { mocha } from './drivers/mocha.js';
import { nodeTest } from './drivers/node-test.js';
import { playwright } from './drivers/playwright.js';
import { pytest } from './drivers/pytest.js';
import { vitest } from './drivers/vitest.js';
import { wdio } from './drivers/wdio.js';
import { inherited, withLocalPrograms, type Environment } from './environment.js';
import { virtualenvOf } from './frameworks.js';
import { launchRunner } from './launch.js';
import { filterPattern } from './patterns.js';
import { commandOf, programOf, startingCommand } from './starting-command.js';
import { takeTurn } from './turns.js';

const DRIVERS: Readonly<Record<RunnerKind, Driver>> = {
  command: plainCommand,
  pytest,
  playwright,
  jest,
  vitest,
  mocha,
  'node-test': nodeTest,
  maven,
  wdio,
};

/** How many runs keep their attachments on disk. */
const KEPT_RUNS = 50;

interface Dependencies {
  readonly reader: ReportReader;
  readonly workspace: Workspace;
  readonly env: Environment;
  readonly assetsDir: string;
}

export function createProcessRunner({ reader, workspace, env: ownEnv, assetsDir }: Dependencies): SuiteRunner {
  function environment(suite: Suite, { cwd, env }: Pick<RunRequest, 'cwd' | 'env'>): Environment {
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new WhyredError(
        'config',
        `Suite "${suite.name}" runs in ${cwd}, which does not exist or is not a folder.`,
        'Correct its "cwd".',
      );
    }
    const virtualenv = suite.runner === 'pytest' ? (virtualenvOf(cwd) ?? virtualenvOf(suite.cwd)) : undefined;
    return withLocalPrograms(
      { ...inherited(ownEnv), ...suite.env, ...env },
      [cwd, suite.cwd],
      virtualenv && dirname(virtualenv),
    );
  }

  async function inRunFolder(mayKeep: boolean, task: (dir: string) => Promise<Collected>): Promise<Collected> {
    const scratch = await workspace.ensureStateDir('runs');
    let keep = false;
    const dir = await mkdtemp(join(scratch, `${Date.now()}-`));
    try {
      const collected = await task(dir);
      const cases = collected.reports.flatMap((report) => report.cases);
      keep = mayKeep && cases.some(({ attachments }) => attachments?.some(({ path }) => path?.startsWith(dir)));
      return collected;
    } finally {
      const old = (await readdir(scratch))
        .sort()
        .slice(0, -KEPT_RUNS)
        .map((name) => join(scratch, name));
      for (const each of keep ? old : [dir]) await rm(each, { recursive: true, force: true });
    }
  }

  const reportLocations = (suite: Suite, cwd: string): string[] =>
    (DRIVERS[suite.runner].leaves?.(suite) ?? []).map((location) => resolve(cwd, location));

  return {
    reportLocations,

    async run(suite, request, work) {
      const driver = DRIVERS[suite.runner];
      const base = environment(suite, request);
      const { command, variables } = await startingCommand(suite, request.cwd);
      const collected = await inRunFolder(request.cwd === suite.cwd, async (dir) => {
        const collect = (extra: Environment = {}): Promise<Collected> => {
          const facts = {
            suite,
            request,
            work,
            reader,
            dir,
            command: {
              text: driver.placeArguments?.(command) ?? command,
              args: request.args,
              program: programOf(suite),
            },
            plugins: join(assetsDir, 'runners'),
            env: { ...base, ...variables, ...extra },
          };
          const session: Session = { ...facts, launch: (launch) => launchRunner(facts, launch) };
          return driver.run(session);
        };
        if (!suite.appium) return collect();
        const { onAppium } = await import('./appium/on-appium.js');
        return onAppium({ suite, request, work, env: base }, collect);
      });
      const { ending, output, durationMs, missing } = collected;
      const reports = suite.runner === 'command' ? collected.reports : withoutUnselected(collected.reports, request);
      return { command: commandOf(suite), ending, output, durationMs, missing, reports };
    },

    async runCommand(suite, command, request, { signal }) {
      const { cwd, timeoutMs } = request;
      return {
        command,
        ...(await runProcess({ text: command }, { cwd, timeoutMs, signal, env: environment(suite, request) })),
      };
    },

    async inTurn(suite, cwd, work, task) {
      // Suites that share a report would read each other's results, so they queue too.
      const key = reportLocations(suite, cwd)[0] ?? `${cwd}\0${suite.name}`;
      return takeTurn(await workspace.ensureStateDir('locks'), key, work, task);
    },

    async commandLine(suite, test, profile) {
      if (!test) return commandOf(suite);
      const driver = DRIVERS[suite.runner];
      // Only a runner that is particular about where its arguments go needs its script spelled out.
      const text = driver.placeArguments?.((await startingCommand(suite, suite.cwd)).command) ?? commandOf(suite);
      const line = typed({
        text,
        program: programOf(suite),
        args: [...(profile?.args ?? []), ...driver.selectByHand(test, suite)],
      });
      const variables = Object.entries({ ...suite.env, ...profile?.env }).map(
        ([name, value]) => `${name}=${quote(value)} `,
      );
      const folder = workspace.display(suite.cwd);
      return `${suite.cwd === workspace.root ? '' : `cd ${quote(folder)} && `}${variables.join('')}${line}`;
    },

    async check(suite, signal) {
      const { command } = await startingCommand(suite, suite.cwd);
      return checkSuite(suite, command, environment(suite, suite), signal);
    },
  };
}

/** Several runners list the tests that a selection left out as skipped. */
function withoutUnselected(reports: readonly Report[], { filter, tests }: RunRequest): readonly Report[] {
  if (filter === undefined && !tests) return reports;
  const ids = new Set(tests?.map(baseId));
  const pattern = filter && new RegExp(filterPattern(filter));
  const kept = (test: TestCase): boolean =>
    test.status !== 'skipped' || (pattern ? pattern.test(test.name) : ids.has(baseId(test)));
  return reports.map((report) => ({ ...report, cases: report.cases.filter(kept) }));
}
