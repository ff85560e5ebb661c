import { statSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { WhyredError } from '../../../domain/errors.js';
import type { Suite } from '../../../domain/suite.js';
import type { ReportReader } from '../../../ports/report-reader.js';
import type { RunRequest, SuiteRunner } from '../../../ports/suite-runner.js';
import type { Workspace } from '../../../ports/workspace.js';
import { runProcess } from '../processes/run-process.js';
import { typed } from '../processes/shell.js';
import { plainCommand } from './command.js';
import type { Driver } from './driver.js';
import { inherited, withLocalPrograms } from './environment.js';
import { takeTurn } from './turns.js';

interface Dependencies {
  readonly reader: ReportReader;
  readonly workspace: Workspace;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly assetsDir: string;
}

export function createProcessRunner({ reader, workspace, env: ownEnv, assetsDir }: Dependencies): SuiteRunner {
  const driverOf = (_suite: Suite): Driver => plainCommand;

  function environment(suite: Suite, request: RunRequest): Dependencies['env'] {
    if (!statSync(request.cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new WhyredError(
        'config',
        `Suite "${suite.name}" runs in ${request.cwd}, which is not a folder.`,
        'Correct its "cwd".',
      );
    }
    return withLocalPrograms({ ...inherited(ownEnv), ...suite.env, ...request.env }, [request.cwd, suite.cwd]);
  }

  const reportLocations = (suite: Suite, cwd: string): string[] =>
    (driverOf(suite).leaves?.(suite) ?? []).map((location) => resolve(cwd, location));

  return {
    reportLocations,
    async run(suite, request, work) {
      const driver = driverOf(suite);
      const env = environment(suite, request);
      const text = suite.command ?? driver.command(suite);
      const dir = await mkdtemp(join(await workspace.ensureStateDir('runs'), `${Date.now()}-`));
      try {
        const collected = await driver.run({
          suite,
          request,
          work,
          reader,
          env,
          dir,
          plugin: (name) => join(assetsDir, 'runners', name),
          launch: (launch) =>
            runProcess(
              { text, args: [...(request.args ?? []), ...launch.args] },
              { ...request, env: { ...env, ...launch.env }, signal: work.signal },
            ),
        });
        return { ...collected, command: text };
      } finally {
        await rm(dir, { recursive: true, force: true });
      }
    },
    async runCommand(suite, command, request, { signal }) {
      return {
        command,
        ...(await runProcess({ text: command }, { ...request, env: environment(suite, request), signal })),
      };
    },
    async inTurn(suite, cwd, work, task) {
      // Suites that share a report would read each other's results, so they queue too.
      const key = reportLocations(suite, cwd)[0] ?? `${cwd}\0${suite.name}`;
      return takeTurn(await workspace.ensureStateDir('locks'), key, work, task);
    },
    async commandLine(suite, test, profile) {
      const driver = driverOf(suite);
      const args = [...(profile?.args ?? []), ...(test ? driver.selectByHand(test, suite) : [])];
      return typed({ text: suite.command ?? driver.command(suite), args });
    },
    async check(suite) {
      const found = statSync(suite.cwd, { throwIfNoEntry: false })?.isDirectory();
      return { subject: `suite ${suite.name}`, status: found ? 'ok' : 'error', detail: suite.cwd };
    },
  };
}
