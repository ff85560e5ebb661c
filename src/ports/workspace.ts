import type { Mask } from '../domain/secrets.js';
import { token } from './token.js';

export interface Workspace {
  readonly root: string;
  /** `.whyred/`; it may not exist yet. */
  readonly stateDir: string;
  readonly outputDir: string;
  /** Whether a path lies in the workspace or a configured folder, symlinks resolved. */
  contains(path: string): boolean;
  /** Relative to the root when inside it, for results and messages. */
  display(path: string): string;
  /** Creates a folder under `.whyred/`, and the ignore file beside it. Returns its path. */
  ensureStateDir(...segments: string[]): Promise<string>;
  /** Writes atomically into the output folder, and refuses a name that would leave it. Returns the path. */
  writeOutput(filename: string, content: string): Promise<string>;
}

export const WORKSPACE = token<Workspace>('Workspace');
export const MASK = token<Mask>('Mask');
