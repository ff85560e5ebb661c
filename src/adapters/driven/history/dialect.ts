import { Kysely, type DatabaseConnection, type Dialect, type Driver, type QueryResult } from 'kysely';
import type { Db } from './schema.js';

/** One connection, held by one caller until it is released. Its errors are already worded for users. */
export interface Link {
  query(sql: string, parameters?: readonly unknown[]): Promise<unknown[]>;
  begin(): Promise<unknown>;
  release(): void;
}

type Connection = DatabaseConnection & Link;

/** Kysely on our own links: its stock drivers cannot wait for a busy file, and hide an error behind a failed rollback. */
export function kyselyOn(acquire: () => Promise<Link>, grammar: Omit<Dialect, 'createDriver'>): Db {
  const driver: Driver = {
    init: async () => {},
    destroy: async () => {},
    async acquireConnection(): Promise<Connection> {
      const link = await acquire();
      return {
        ...link,
        executeQuery: async <R>({ sql, parameters }: { sql: string; parameters: readonly unknown[] }) =>
          ({ rows: await link.query(sql, parameters) }) as QueryResult<R>,
        streamQuery() {
          throw new Error('The history store streams no query.');
        },
      };
    },
    releaseConnection: async (connection: Connection) => connection.release(),
    beginTransaction: async (connection: Connection) => void (await connection.begin()),
    commitTransaction: async (connection: Connection) => void (await connection.query('commit')),
    // A full disk or a lost connection has rolled back already.
    rollbackTransaction: async (connection: Connection) => void (await connection.query('rollback').catch(() => {})),
  };
  return new Kysely({ dialect: { ...grammar, createDriver: () => driver } });
}
