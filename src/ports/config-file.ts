import { token } from './token.js';

/** The workspace's config file, and how to start this installation of whyred on it. */
export interface ConfigFile {
  readonly path: string;
  readonly exists: boolean;
  /** Never overwrites. */
  create(settings: object): Promise<void>;
  readonly launch: { readonly command: string; readonly args: readonly string[] };
}

export const CONFIG_FILE = token<ConfigFile>('ConfigFile');
