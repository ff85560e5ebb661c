import type { BugLedger } from './bug-ledger.js';
import type { HistoryStore } from './history-store.js';
import { token } from './token.js';

/** What one database keeps for a project. */
export interface Stores {
  readonly history: HistoryStore;
  readonly bugs: BugLedger;
}

export interface SharedStores extends Stores {
  /** What this checkout is called among the others. */
  readonly checkout: string;
}

/** The workspace's own stores, and the team's when there are any. All else uses the team's if it can. */
export const BOTH_STORES = token<{ readonly local: Stores; readonly shared?: SharedStores }>('BothStores');
