import type { Finding } from '../../../ports/health-check.js';
import type { Stores } from '../../../ports/stores.js';
import type { Workspace } from '../../../ports/workspace.js';
import { createDatabase, type Database } from './database.js';
import { inspectStore } from './health.js';
import { createSqlBugLedger } from './sql-bug-ledger.js';
import { createSqlHistoryStore } from './sql-history-store.js';
import { sqliteBackend } from './sqlite.js';

export interface SqlStores extends Stores {
  inspect(): Promise<Finding>;
}

function storesOn(database: Database): SqlStores {
  return {
    history: createSqlHistoryStore(database),
    bugs: createSqlBugLedger(database),
    inspect: () => inspectStore(database),
  };
}

/** The workspace's own history. Its file is made at the first write. */
export function localStores(workspace: Pick<Workspace, 'stateDir' | 'ensureStateDir'>): SqlStores {
  return storesOn(createDatabase(sqliteBackend(workspace), 'local'));
}

/** A project's history in a team's database. It connects at the first use. */
export async function sharedStores(databaseUrl: string, project: string): Promise<SqlStores> {
  const { postgresBackend } = await import('./postgres.js');
  return storesOn(createDatabase(postgresBackend(databaseUrl), project));
}
