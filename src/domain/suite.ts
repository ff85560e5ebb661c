import type { WhyredError } from './errors.js';

export const RUNNERS = [
  'command',
  'pytest',
  'playwright',
  'jest',
  'vitest',
  'mocha',
  'node-test',
  'maven',
  'wdio',
] as const;
export type RunnerKind = (typeof RUNNERS)[number];

export const DEFAULT_TIMEOUT_SECONDS = 600;

export type Variables = Readonly<Record<string, string>>;

export interface Profile {
  readonly env?: Variables;
  readonly args?: readonly string[];
  /** Laid over the suite's Appium capabilities. */
  readonly capabilities?: Readonly<Record<string, unknown>>;
}

export interface AppiumServer {
  /** A server that is managed elsewhere. Without it, one is started for each run. */
  readonly url?: string;
  readonly command?: string;
  readonly capabilities?: Readonly<Record<string, unknown>>;
}

/** Something that whyred may run. It comes from the config or from detection, never from a model. */
export interface Suite {
  readonly name: string;
  readonly runner: RunnerKind;
  /** Absolute. */
  readonly cwd: string;
  /** Shell text. Without it, the runner's usual command is used. */
  readonly command?: string;
  /** Relative to the folder that the suite runs in. */
  readonly junitReport?: string;
  readonly grepFlag?: string;
  readonly timeoutSeconds?: number;
  /** Shell text that makes a fresh checkout ready to run. */
  readonly setup?: string;
  readonly env?: Variables;
  readonly profiles?: Readonly<Record<string, Profile>>;
  readonly appium?: AppiumServer;
  readonly detected?: boolean;
  /** Why it cannot run. One faulty suite leaves the others usable. */
  readonly fault?: WhyredError;
}

/** Whether the suite can run less than all of its tests. */
export function canSelect({ runner, grepFlag }: Suite): boolean {
  return runner !== 'command' || grepFlag !== undefined;
}
