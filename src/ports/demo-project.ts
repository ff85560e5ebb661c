import { token } from './token.js';
import type { Work } from './work.js';

export interface DemoProject {
  /** A new folder with a small suite, a history of reports and a config. */
  readonly dir: string;
  /** Calls a tool in that folder, with none of the user's settings or credentials. */
  ask(tool: string, input: object): Promise<unknown>;
}

/** Makes the project, lends it to `use`, and leaves the folder for the user to explore. */
export type WithDemoProject = <T>(work: Work, use: (project: DemoProject) => Promise<T>) => Promise<T>;

export const DEMO_PROJECT = token<WithDemoProject>('DemoProject');
