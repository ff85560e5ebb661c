import { token } from './token.js';

/** The record of a cause's bug in one tracker. */
export interface FiledBug {
  readonly fingerprint: string;
  /** Tells trackers and their projects apart, such as "jira:acme.atlassian.net/QA" or "drafts". */
  readonly tracker: string;
  /** `filing` until the bug is known to exist. */
  readonly state: 'filing' | 'filed';
  /** Made before any request, so that neither a parallel call nor a lost reply files or comments twice. */
  readonly claim?: { readonly owner: string; readonly until: number };
  readonly key?: string;
  /** Jira's numeric id. */
  readonly id?: string;
  readonly url?: string;
  readonly title: string;
  readonly tests: readonly string[];
  /** The markers of the latest runs reported on the bug. */
  readonly reportedRuns: readonly string[];
  /** Epoch milliseconds. */
  readonly updatedAt: number;
}

export interface BugLedger {
  /** Atomic across processes. `revise` returns the new record, the one it was given, or undefined for none. */
  update(
    tracker: string,
    fingerprint: string,
    revise: (stored: FiledBug | undefined) => FiledBug | undefined,
  ): Promise<FiledBug | undefined>;
  list(): Promise<readonly FiledBug[]>;
}

export const BUG_LEDGER = token<BugLedger>('BugLedger');
