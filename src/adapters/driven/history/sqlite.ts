import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from 'kysely';
import type Libsql from 'libsql';
import { codeOf, messageOf, WhyredError } from '../../../domain/errors.js';
import type { Workspace } from '../../../ports/workspace.js';
import type { Backend } from './database.js';
import { kyselyOn, type Link } from './dialect.js';
import type { Db } from './schema.js';

const LONGEST_WAIT_MS = 60_000;
const CACHED_STATEMENTS = 100;

export function sqliteBackend(workspace: Pick<Workspace, 'stateDir' | 'ensureStateDir'>): Backend {
  const path = join(workspace.stateDir, 'history.db');
  let current: (OpenFile & { readonly inode: number }) | undefined;

  return {
    engine: 'SQLite',
    location: path,
    async open(create) {
      try {
        // A server outlives `git clean`: it must not go on writing to a deleted file.
        if (current && statSync(path, { throwIfNoEntry: false })?.ino === current.inode) return current.db;
        if (create) await workspace.ensureStateDir();
        else if (!statSync(path, { throwIfNoEntry: false })) return undefined;
        if (!current || statSync(path, { throwIfNoEntry: false })?.ino !== current.inode) {
          current = { ...openFile(path), inode: statSync(path).ino };
        }
        return current.db;
      } catch (error) {
        throw explain(error, path);
      }
    },
    hasTables: async (db) =>
      (await sql`select 1 from sqlite_master where name = 'whyred_format'`.execute(db)).rows.length > 0,
    lockSchema: async () => {},
    bytes: async () => statSync(path).size + (statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0),
    async close() {
      const open = current;
      current = undefined;
      await open?.close();
    },
  };
}

interface OpenFile {
  readonly db: Db;
  close(): Promise<void>;
}

function openFile(path: string): OpenFile {
  const Sqlite = createRequire(import.meta.url)('libsql') as typeof Libsql;
  const file = new Sqlite(path);
  const statements = new Map<string, Libsql.Statement>();
  let queue = Promise.resolve();
  let written = false;

  function run(text: string, parameters: readonly unknown[]): unknown[] {
    const statement = statements.get(text) ?? file.prepare(text);
    // Out of the cache while it runs, so that one left in a failed state is not used again.
    statements.delete(text);
    // Parameters go as one array: a lone Buffer aborts the process.
    const rows = statement.reader ? statement.all(parameters) : (statement.run(parameters), []);
    if (statements.size >= CACHED_STATEMENTS) statements.delete(statements.keys().next().value!);
    statements.set(text, statement);
    return rows;
  }

  /** Waits for a busy file here, because SQLite's own wait would stop the server from answering. */
  async function patiently<T>(action: () => T): Promise<T> {
    for (const deadline = Date.now() + LONGEST_WAIT_MS; ; await sleep(2 + Math.random() * 20)) {
      try {
        return action();
      } catch (error) {
        if (!isBusy(error) || Date.now() > deadline) throw explain(error, path);
      }
    }
  }

  async function acquire(): Promise<Link> {
    const turn = queue;
    let release!: () => void;
    queue = new Promise((resolve) => (release = resolve));
    await turn;
    return {
      release,
      query: (text, parameters = []) =>
        patiently(() => (/^(commit|rollback)$/.test(text) ? (file.exec(text), []) : run(text, parameters))),
      begin: () =>
        patiently(() => {
          // With a write-ahead log, "normal" survives any crash of the process without a flush per run.
          if (!written) file.exec('pragma auto_vacuum = full; pragma journal_mode = wal; pragma synchronous = normal');
          written = true;
          file.exec('begin immediate');
        }),
    };
  }

  return {
    db: kyselyOn(acquire, {
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
    }),
    async close() {
      const link = await acquire();
      // libsql closes only once its statements are collected, which would leave the log beside the file.
      if (written) await link.query('pragma wal_checkpoint(truncate)').catch(() => {});
      file.close();
      link.release();
    },
  };
}

function isBusy(error: unknown): boolean {
  return /^SQLITE_(BUSY|PROTOCOL)/.test(codeOf(error) ?? '');
}

function explain(error: unknown, path: string): WhyredError {
  if (error instanceof WhyredError) return error;
  return new WhyredError('store', `The history in ${path} cannot be used: ${messageOf(error)}.`, undefined, {
    cause: error,
  });
}
