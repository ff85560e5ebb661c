import type { Workspace } from '../ports/workspace.js';
import type { Config } from './config/schema.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** All that is known before anything is wired. */
export interface Setup {
  readonly config: Config;
  readonly configPath?: string;
  /** The process's variables over those of --env-file, empty ones dropped. Credentials and their addresses come from here. */
  readonly env: Environment;
  readonly workspace: Workspace;
  /** Absolute report locations from --reports, else QA_REPORTS_DIR. The user's own, so not confined. */
  readonly reportLocations: readonly string[];
  /** The absolute path of `dist/assets`. */
  readonly assetsDir: string;
  /** Resolves a path from the config. Throws if the config was only found and the path leaves the workspace. */
  configuredPath(path: string): string;
}
