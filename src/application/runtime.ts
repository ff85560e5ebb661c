import type { Dispatcher } from './dispatcher.js';

/** The flags that every command shares. */
export interface StartOptions {
  readonly workspace?: string;
  readonly config?: string;
  readonly reports?: readonly string[];
  readonly envFile?: string;
  readonly readOnly?: boolean;
  readonly enableWrites?: boolean;
  readonly toolsets?: string;
}

/** What a driving adapter holds. */
export interface Runtime {
  readonly version: string;
  /** How long an MCP call may last before it becomes a job. */
  readonly patienceMs: number;
  /** The dispatcher for the config as it is now: an edited config takes effect without a restart. */
  current(): Dispatcher;
  /** The settings in force, without secrets. */
  describe(): object;
  close(): Promise<void>;
}
