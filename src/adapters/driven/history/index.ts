import type { BugLedger } from '../../../ports/bug-ledger.js';
import type { HistoryStore } from '../../../ports/history-store.js';
import type { Workspace } from '../../../ports/workspace.js';
import { createDatabase, type Database } from './database.js';
import { createSqlBugLedger } from './sql-bug-ledger.js';
import { createSqlHistoryStore } from './sql-history-store.js';
import { sqliteBackend } from './sqlite.js';

export interface Stores {
  readonly history: HistoryStore;
  readonly bugs: BugLedger;
}

export function storesOn(database: Database): Stores {
  return { history: createSqlHistoryStore(database), bugs: createSqlBugLedger(database) };
}

/** The workspace's own history. Its file is made at the first write. */
export function localStores(workspace: Pick<Workspace, 'stateDir' | 'ensureStateDir'>): Stores {
  return storesOn(createDatabase(sqliteBackend(workspace), 'local'));
}
