import type { BugReport } from '../domain/bugs/bug.js';
import type { Prose } from '../domain/bugs/prose.js';
import { token } from './token.js';
import type { Work } from './work.js';

export interface TrackedBug {
  /** "QA-12", "#12", or a draft's path. */
  readonly key: string;
  /** Jira's numeric id. */
  readonly id?: string;
  readonly url?: string;
  readonly title: string;
  /** `declined` was closed without a fix: a duplicate, or not planned. */
  readonly state: 'open' | 'closed' | 'declined';
  /** Epoch milliseconds. */
  readonly closedAt?: number;
  /** The causes whose markers it carries. */
  readonly fingerprints: readonly string[];
}

/** One project of a tracker, for the length of one call. Writes are never repeated: see `mayHaveWorked`. */
export interface TrackerProject {
  /** As in the ledger: "jira:acme.atlassian.net/QA". */
  readonly id: string;
  /** The bugs that carry any of the fingerprints, oldest first, those that search has yet to index included. */
  find(fingerprints: readonly string[]): Promise<readonly TrackedBug[]>;
  /** Undefined once it is deleted or out of sight. */
  get(key: string): Promise<TrackedBug | undefined>;
  create(report: BugReport): Promise<TrackedBug>;
  /** Uploads what is safe to, and notes the rest. Returns the names uploaded. Absent where a tracker takes no files. */
  attach?(bug: TrackedBug, paths: readonly string[]): Promise<readonly string[]>;
  /** What the bug and its comments have reported. */
  sightings(bug: TrackedBug): Promise<readonly string[]>;
  comment(bug: TrackedBug, prose: Prose, sightings: readonly string[]): Promise<void>;
  /** Takes over a later report's given title, priority, labels and files. Absent where people have triaged the bug. */
  amend?(bug: TrackedBug, report: BugReport): Promise<TrackedBug>;
  /** False when the workflow or the account's rights do not allow it. */
  move(bug: TrackedBug, to: 'open' | 'declined'): Promise<boolean>;
  /** Absent where naming a bug's address links the two. */
  link?(bug: TrackedBug, earlier: TrackedBug): Promise<void>;
}

export interface BugTracker {
  /** "Jira" */
  readonly name: string;
  /** What is still to be set before it can be written to. */
  readonly lacks: readonly string[];
  open(work: Work): Promise<TrackerProject>;
  /** Whether a write that threw this may have taken effect all the same. */
  mayHaveWorked(error: unknown): boolean;
}

export interface Drafts extends BugTracker {
  /** The keys of the saved drafts. */
  list(): Promise<readonly string[]>;
  /** With its user's edits. */
  read(key: string): Promise<BugReport>;
  /** Moves a filed draft out of the way. */
  archive(key: string): Promise<void>;
}

export const BUG_TRACKER = token<BugTracker>('BugTracker');
export const DRAFTS = token<Drafts>('Drafts');
