import { setTimeout as sleep } from 'node:timers/promises';
import { succeeded } from '../../../../domain/ending.js';
import { WhyredError } from '../../../../domain/errors.js';
import type { Problem } from '../../../../domain/report.js';
import type { TestCase } from '../../../../domain/test-case.js';
import { freePort } from '../../processes/free-port.js';
import { runProcess, type ProcessResult } from '../../processes/run-process.js';
import type { Collected, Session } from '../driver.js';
import type { Environment } from '../environment.js';
import { answers } from './client.js';
import { LOST, startRelay } from './relay.js';

const START_MS = 90_000;
const STATUS_MS = 5000;
const CLOSE_MS = 15_000;
const POLL_MS = 200;

type Context = Pick<Session, 'suite' | 'request' | 'work' | 'env'>;

/** Runs a client against an Appium server that is found running, or else started for it and stopped afterwards. */
export async function onAppium(
  context: Context,
  runClient: (env: Environment) => Promise<Collected>,
): Promise<Collected> {
  const { suite, request, work } = context;
  const server = new URL(suite.appium!.url ?? `http://127.0.0.1:${await freePort()}`);
  const stopping = new AbortController();
  let started: Promise<ProcessResult> | undefined;
  try {
    if (!(await answers(server.href, STATUS_MS))) {
      if (!['127.0.0.1', 'localhost'].includes(server.hostname)) {
        throw new WhyredError(
          'upstream',
          `The Appium server at ${server.host} does not answer, so no test was run.`,
          'Start it, or correct "appium.url".',
        );
      }
      work.progress({ message: 'Starting Appium' });
      const args = ['--address', '127.0.0.1', '--port', server.port || '80', '--base-path', server.pathname];
      started = runProcess(
        { text: suite.appium!.command ?? 'appium', args },
        { cwd: request.cwd, env: context.env, signal: stopping.signal },
      );
      if (!(await cameUp(server.href, started, work.signal))) {
        stopping.abort();
        const result = await started;
        if (work.signal.aborted) return { ...result, reports: [] };
        return withProblem(
          { ...result, ending: { kind: 'exited', code: 1 }, reports: [] },
          'The Appium server did not start, so no test was run.',
        );
      }
    }
    const capabilities = { ...suite.appium!.capabilities, ...request.capabilities };
    const relay = await startRelay(server.href, capabilities);
    let collected: Collected;
    let loss: string | undefined;
    try {
      collected = await runClient({
        APPIUM_URL: relay.url,
        APPIUM_CAPABILITIES: JSON.stringify(capabilities),
        WHYRED_RUN_APPIUM: '1',
      });
      loss = relay.loss();
    } finally {
      // A server that is about to be stopped takes its sessions with it, so a cancelled run need not wait for them.
      await relay.close(started && work.signal.aborted ? POLL_MS : CLOSE_MS);
    }
    const failed = collected.reports.some(({ cases }) => cases.some(({ status }) => status === 'failed'));
    if (collected.ending.kind !== 'exited' || (succeeded(collected.ending) && !failed)) return collected;
    loss ??= (await answers(server.href, STATUS_MS)) ? undefined : 'the server no longer answers';
    if (loss === undefined) return collected;
    const reports = collected.reports.map((report) => ({ ...report, cases: report.cases.map(unblamed) }));
    return withProblem({ ...collected, reports }, `${LOST}, which is no fault of the tests: ${loss}`);
  } finally {
    stopping.abort();
    await started;
  }
}

/** A test that lost its device says nothing about the code, so history must not count it as a failure. */
function unblamed(test: TestCase): TestCase {
  if (test.status !== 'failed' || !`${test.error?.message}${test.error?.stack}`.includes(LOST)) return test;
  return { ...test, status: 'skipped', skipReason: LOST, error: undefined, attempts: undefined, output: undefined };
}

function withProblem(collected: Collected, message: string): Collected {
  const problems: Problem[] = [{ kind: 'crashed', message }];
  return {
    ...collected,
    reports: [{ file: 'Appium', format: 'appium', cases: [], problems, metadata: {} }, ...collected.reports],
  };
}

async function cameUp(server: string, process: Promise<unknown>, signal: AbortSignal): Promise<boolean> {
  const ended = process.then(() => true);
  const deadline = performance.now() + START_MS;
  while (!(await answers(server, STATUS_MS))) {
    if (signal.aborted || performance.now() > deadline || (await Promise.race([ended, sleep(POLL_MS, false)])))
      return false;
  }
  return true;
}
