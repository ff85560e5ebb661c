import { token } from './token.js';
import type { Commit } from './git.js';

/** A second checkout of a repository, apart from the user's. Commits are full hashes. */
export interface Worktree {
  /** The twin of the folder that it was opened for. */
  readonly dir: string;
  /** The commit that a hash, tag or branch names in the user's checkout; undefined if the repository lacks it. */
  resolve(revision: string): Promise<string | undefined>;
  checkOut(commit: string): Promise<void>;
  /** Whether a path, relative to `dir`, exists at the commit checked out. */
  has(path: string): boolean;
  /** The commits that lead to `bad` and to none of `good`, the one that halves them best first. */
  suspects(bad: string, good: readonly string[]): Promise<readonly string[]>;
  /** The commit's first parent, that one's, and so on. */
  ancestors(commit: string, most: number): Promise<readonly string[]>;
  parents(commit: string): Promise<readonly string[]>;
  describe(commit: string): Promise<Commit>;
}

/** Lends a worktree of the repository that holds `dir`, and removes it afterwards. */
export type WithWorktree = <T>(dir: string, use: (worktree: Worktree) => Promise<T>) => Promise<T>;

export const WORKTREES = token<WithWorktree>('Worktrees');
