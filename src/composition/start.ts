import { statSync } from 'node:fs';
import { catalog } from '../application/catalog.js';
import { createDispatcher, type Dispatcher } from '../application/dispatcher.js';
import { TOOLSETS } from '../application/operation.js';
import type { Runtime, StartOptions } from '../application/runtime.js';
import { createMask, looksSecret } from '../domain/secrets.js';
import { trackerKind } from './config/trackers.js';
import type { Wiring } from './container.js';
import { createLogger } from './logger.js';
import { configLocation, readEnvironment, readSetup } from './read-setup.js';
import type { Environment } from './setup.js';
import { policyOf } from './toolsets.js';

/** Under the 60 s after which many clients give up on a call. */
const DEFAULT_PATIENCE_SECONDS = 45;

export interface Installation {
  readonly version: string;
  readonly assetsDir: string;
}

interface Generation {
  readonly stamp: string;
  readonly dispatcher: Dispatcher;
  describe(): object;
}

export function start(options: StartOptions, processEnv: Environment, { version, assetsDir }: Installation): Runtime {
  const env = readEnvironment(options.envFile, processEnv);
  const secretNames = Object.keys(env).filter(looksSecret);
  const mask = createMask(secretNames.map((name) => env[name]!));
  const logger = createLogger(env.LOG_LEVEL, mask);
  // Calls begun under an earlier config may still be running, so every container stays open until the end.
  const wirings: Promise<Wiring>[] = [];

  function startIn(workspace: string): Runtime {
    const { PATH, HOME, SystemRoot, TMPDIR } = env;
    return start({ workspace }, { PATH, HOME, SystemRoot, TMPDIR }, { version, assetsDir });
  }

  function configStamp(): string {
    const path = configLocation(options, env)?.path;
    const stats = path === undefined ? undefined : statSync(path, { throwIfNoEntry: false });
    return `${path} ${stats?.size} ${stats?.mtimeMs}`;
  }

  function assemble(stamp: string): Generation {
    const { setup, fault } = readSetup(options, env, assetsDir);
    const policy = policyOf(setup, options);
    let wiring: Promise<Wiring> | undefined;
    const dispatcher = createDispatcher({
      operations: catalog(trackerKind(setup)),
      workspace: setup.workspace,
      cwd: process.cwd(),
      policy,
      logger,
      mask,
      fault,
      async resolve(needs) {
        if (!wiring)
          wirings.push(
            (wiring = import('./container.js').then(({ wire }) =>
              wire(setup, { logger, mask, policy, fault, startIn }),
            )),
          );
        return (await wiring).resolve(needs);
      },
    });
    // Any variable or capability may be a secret, so only their names are shown.
    const hideSecrets = (name: string, value: unknown): unknown =>
      name === 'env' || name === 'capabilities'
        ? Object.keys(value ?? {})
        : typeof value === 'string'
          ? mask(value)
          : value;
    const describe = (): object => ({
      version,
      workspace: setup.workspace.root,
      configPath: setup.configPath,
      error: fault?.message,
      config: JSON.parse(JSON.stringify(setup.config, hideSecrets)),
      reports: setup.reportLocations,
      readOnly: policy.readOnly,
      toolsets: TOOLSETS.filter((toolset) => !policy.remedyIfOff(toolset)),
    });
    return { stamp, dispatcher, describe };
  }

  let generation = assemble(configStamp());
  function current(): Generation {
    const stamp = configStamp();
    if (stamp !== generation.stamp) generation = assemble(stamp);
    return generation;
  }

  return {
    version,
    patienceMs: 1000 * (Number(env.WHYRED_JOB_AFTER_SECONDS) || DEFAULT_PATIENCE_SECONDS),
    current: () => current().dispatcher,
    describe: () => current().describe(),
    close: async () => void (await Promise.allSettled(wirings.map(async (wiring) => (await wiring).close()))),
  };
}
