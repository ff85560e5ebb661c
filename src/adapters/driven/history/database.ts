import { WhyredError } from '../../../domain/errors.js';
import { prepared } from './prepared.js';
import { FORMAT_VERSION, migrate, type Db, type Engine, type Tables } from './schema.js';

/** What differs between SQLite and PostgreSQL. */
export interface Backend {
  readonly engine: Engine;
  /** For messages. It holds no password. */
  readonly location: string;
  /** Undefined when there is no store and none was asked for. A new object means that the store was replaced. */
  open(create: boolean): Promise<Db | undefined>;
  hasTables(db: Db): Promise<boolean>;
  /** Keeps other migrators out until the transaction ends. */
  lockSchema(db: Db): Promise<void>;
  /** Throws if it finds damage. */
  inspect(db: Db): Promise<{ readonly bytes: number }>;
  close(): Promise<void>;
}

export type Head = Tables['whyred_projects'];

/** One project's part of a store, in today's format. */
export interface Database {
  readonly backend: Backend;
  readonly project: string;
  /** Gives `empty` when nothing was ever written, so that reading creates no store. */
  read<T>(empty: T, query: (db: Db) => Promise<T>): Promise<T>;
  /** One transaction, during which no other process writes to the project. */
  write<T>(change: (db: Db, head: Head) => Promise<T>): Promise<T>;
}

export function createDatabase(backend: Backend, project: string): Database {
  const migrated = new WeakSet<Db>();
  const selectVersion = prepared((db) => db.selectFrom('whyred_format').select('version'));
  const lockHead = prepared((db) =>
    db
      .insertInto('whyred_projects')
      .values({ project, last_run: 0, revision: '', directory: '' })
      .onConflict((conflict) => conflict.column('project').doUpdateSet({ project }))
      .returningAll(),
  );

  /** Asked at every use, since a newer whyred may migrate the store under a running server. */
  async function versionOf(db: Db): Promise<number> {
    const [row] = await selectVersion(db, {});
    const version = row?.version ?? 0;
    if (version <= FORMAT_VERSION) return version;
    throw new WhyredError(
      'store',
      `The history in ${backend.location} has format ${version}, from a newer whyred; this one reads up to format ${FORMAT_VERSION}.`,
      'Upgrade whyred. The history was left as it is.',
    );
  }

  async function open(create: boolean): Promise<Db | undefined> {
    const db = await backend.open(create);
    if (!db || migrated.has(db)) return db;
    const stored = async (db: Db): Promise<number> => ((await backend.hasTables(db)) ? versionOf(db) : 0);
    const version = await stored(db);
    if (version === 0 && !create) return undefined;
    if (version < FORMAT_VERSION) {
      await db.transaction().execute(async (db) => {
        await backend.lockSchema(db);
        const from = await stored(db);
        if (from < FORMAT_VERSION) await migrate(db, backend.engine, from);
      });
    }
    migrated.add(db);
    return db;
  }

  return {
    backend,
    project,
    async read(empty, query) {
      const db = await open(false);
      if (!db) return empty;
      await versionOf(db);
      return query(db);
    },
    async write(change) {
      return (await open(true))!.transaction().execute(async (db) => {
        await versionOf(db);
        const [head] = await lockHead(db, {});
        return change(db, head!);
      });
    },
  };
}

/** Splits a list so that no statement passes either engine's limit on parameters. */
export function* batches<T>(items: readonly T[], size = 500): Generator<readonly T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
