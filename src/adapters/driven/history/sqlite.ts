import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { sql, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from 'kysely';
import type { Workspace } from '../../../ports/workspace.js';
import type { Backend } from './database.js';
import { kyselyOn, type Link } from './dialect.js';
import type { Db } from './schema.js';
import { corrupt, explain, isBusy } from './sqlite-errors.js';

const LONGEST_WAIT_MS = 60_000;
const CACHED_STATEMENTS = 100;
/**
 * With a write-ahead log, "normal" survives any crash of the process without a flush per run. The log is kept short,
 * since closing waits for what is left in it.
 */
const FOR_WRITING =
  'pragma auto_vacuum = full; pragma journal_mode = wal; pragma synchronous = normal; pragma wal_autocheckpoint = 500';

export function sqliteBackend(workspace: Pick<Workspace, 'stateDir' | 'ensureStateDir'>): Backend {
  const path = join(workspace.stateDir, 'history.db');
  let current: (OpenFile & { readonly identity: string }) | undefined;

  /** A server outlives `git clean`: it must not go on writing to a deleted file. */
  function identify(): { readonly identity: string; readonly frozen: boolean } | undefined {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    // Even a reader makes a log beside the file. Where it cannot and there is none, the file alone is the whole store.
    const frozen = !existsSync(`${path}-wal`) && !isWritable(workspace.stateDir);
    return { identity: frozen ? `${stats.ino} ${stats.mtimeMs}` : `${stats.ino}`, frozen };
  }

  return {
    engine: 'SQLite',
    location: path,
    async open(create) {
      try {
        if (create && !existsSync(path)) await workspace.ensureStateDir();
        const found = identify();
        if (!found && !create) return undefined;
        if (!current || current.identity !== found?.identity) {
          const address = found?.frozen ? `${pathToFileURL(path).href}?immutable=1` : path;
          current = { ...openFile(path, address), identity: identify()!.identity };
        }
        return current.db;
      } catch (error) {
        throw explain(error, path);
      }
    },
    hasTables: async (db) =>
      (await sql`select 1 from sqlite_master where name = 'whyred_format'`.execute(db)).rows.length > 0,
    lockSchema: async () => {},
    async inspect(db) {
      const { rows } = await sql<{ quick_check: string }>`pragma quick_check(1)`.execute(db);
      const verdict = rows[0]!.quick_check;
      if (verdict !== 'ok') throw corrupt(path, verdict.split('\n').at(-1)!);
      return { bytes: statSync(path).size + (statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0) };
    },
    async close() {
      const open = current;
      current = undefined;
      await open?.close();
    },
  };
}

function isWritable(dir: string): boolean {
  try {
    accessSync(dir, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

interface OpenFile {
  readonly db: Db;
  close(): Promise<void>;
}

function openFile(path: string, address: string): OpenFile {
  const file = new DatabaseSync(address);
  const statements = new Map<string, StatementSync>();
  let queue = Promise.resolve();
  let written = false;

  function run(text: string, parameters: readonly unknown[]): unknown[] {
    if (statements.size >= CACHED_STATEMENTS) statements.clear();
    return statements.getOrInsertComputed(text, () => file.prepare(text)).all(...(parameters as SQLInputValue[]));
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
    const { promise, resolve: release } = Promise.withResolvers<void>();
    queue = promise;
    await turn;
    return {
      release,
      query: (text, parameters = []) => patiently(() => run(text, parameters)),
      begin: () =>
        patiently(() => {
          if (!written) file.exec(FOR_WRITING);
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
      file.close();
      link.release();
    },
  };
}
