import { token } from './token.js';

export interface CodeState {
  readonly commit: string;
  /** Absent on a detached head. */
  readonly branch?: string;
  /** A digest of uncommitted changes, untracked files included; absent when there are none. */
  readonly dirty?: string;
}

export interface Commit {
  readonly sha: string;
  readonly author: string;
  readonly date: string;
  readonly subject: string;
  /** Relative to the repository's root. */
  readonly files: readonly string[];
}

/** Epoch milliseconds. */
export interface LastChanges {
  readonly committedAt: number;
  /** When HEAD was last committed to, checked out or reset. */
  readonly movedAt: number;
  /** When a file of the checkout was last written. An edit that was undone counts too. */
  readonly editedAt: number;
  tracks(path: string): boolean;
}

/** Reads the repository that holds `dir`, by default the workspace. Undefined means git cannot say. */
export interface Git {
  /** Untracked files under the absolute paths in `ignoring`, such as a runner's reports, are not changes. */
  state(dir?: string, ignoring?: readonly string[]): Promise<CodeState | undefined>;
  lastChanges(dir?: string, ignoring?: readonly string[]): Promise<LastChanges | undefined>;
  defaultBranch(dir?: string): Promise<string | undefined>;
  remoteUrl(dir?: string): Promise<string | undefined>;
  /** The commits after `good` up to `bad`, oldest first. */
  commitsBetween(good: string, bad: string, dir?: string): Promise<readonly Commit[] | undefined>;
}

export const GIT = token<Git>('Git');
