import type { RunnerKind } from '../domain/suite.js';
import { token } from './token.js';

export interface DetectedProject {
  /** Absolute. */
  readonly dir: string;
  readonly frameworks: readonly { readonly runner: RunnerKind; readonly command: string; readonly evidence: string }[];
  readonly packageManager?: string;
  /** The Python environment, in words. */
  readonly python?: string;
  readonly appium?: boolean;
  /** Why the folder could not be read. */
  readonly fault?: string;
}

/** Reads a project's files, and runs none of them. */
export interface ProjectDetector {
  /** The folder itself, then those of its workspaces and direct subfolders that have tests. */
  detect(dir: string): Promise<readonly DetectedProject[]>;
  /** The one runner that a command starts, itself or through package scripts; else "command". */
  runnerOf(command: string, cwd: string): Promise<RunnerKind>;
}

export const PROJECT_DETECTOR = token<ProjectDetector>('ProjectDetector');
