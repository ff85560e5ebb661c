import { sql, type CreateTableBuilder, type Kysely } from 'kysely';

/** Every table has the project in its key, so that one database holds many histories. */
export interface Tables {
  whyred_format: { version: number };
  /** A writer locks its project's row first. `revision` and `directory` are stamps that change with what they name. */
  whyred_projects: { project: string; last_run: number; revision: string; directory: string };
  /** A page of test ids, numbered on from `first`. */
  whyred_tests: { project: string; first: number; ids: Uint8Array };
  whyred_runs: {
    project: string;
    number: number;
    stamp: string;
    key: string;
    suite: string;
    scope: string;
    started_at: number;
    branch: string | null;
    build: string | null;
    commit: string | null;
    rerun_of: string | null;
    /** The TestRun as JSON. The columns above repeat the fields that queries need. */
    facts: string;
    parts: Uint8Array;
    columns: Uint8Array;
    failures: Uint8Array;
    details: Uint8Array;
  };
  whyred_pruned: { project: string; key: string; parts: Uint8Array };
  whyred_marks: { project: string; name: string; value: string };
  whyred_bugs: { project: string; tracker: string; fingerprint: string; bug: string };
}

export type Db = Kysely<Tables>;
export type Engine = 'SQLite' | 'PostgreSQL';

/** Prefix queries are ranges, which need text to sort by its bytes whatever the server's locale. */
const TYPES = {
  SQLite: { text: sql`text not null`, optional: sql`text`, bytes: sql`blob not null` },
  PostgreSQL: { text: sql`text collate "C" not null`, optional: sql`text collate "C"`, bytes: sql`bytea not null` },
};

type Migration = (db: Db, types: (typeof TYPES)[Engine]) => Promise<void>;

const createTables: Migration = async (db, { text, optional, bytes }) => {
  const integer = sql`integer not null`;
  const table = (name: keyof Tables, key: string[], columns: Record<string, typeof text>): Promise<void> =>
    Object.entries({ project: text, ...columns })
      .reduce(
        (builder, [column, type]) => builder.addColumn(column, type),
        db.schema.createTable(name) as CreateTableBuilder<string, string>,
      )
      .addPrimaryKeyConstraint(`${name}_primary`, ['project', ...key])
      .execute();
  const index = (name: string, ...columns: string[]): Promise<void> =>
    db.schema
      .createIndex(`whyred_runs_by_${name}`)
      .on('whyred_runs')
      .columns(['project', ...columns, 'started_at', 'number'])
      .execute();

  await db.schema.createTable('whyred_format').addColumn('version', integer).execute();
  await table('whyred_projects', [], { last_run: integer, revision: text, directory: text });
  await table('whyred_tests', ['first'], { first: integer, ids: bytes });
  await table('whyred_runs', ['number'], {
    number: integer,
    stamp: text,
    key: text,
    suite: text,
    scope: text,
    started_at: sql`double precision not null`,
    branch: optional,
    build: optional,
    commit: optional,
    rerun_of: optional,
    facts: text,
    parts: bytes,
    columns: bytes,
    failures: bytes,
    details: bytes,
  });
  await table('whyred_pruned', ['key'], { key: text, parts: bytes });
  await table('whyred_marks', ['name'], { name: text, value: text });
  await table('whyred_bugs', ['tracker', 'fingerprint'], { tracker: text, fingerprint: text, bug: text });
  await db.schema.createIndex('whyred_runs_by_key').unique().on('whyred_runs').columns(['project', 'key']).execute();
  await index('time');
  for (const column of ['suite', 'build', 'commit', 'rerun_of']) await index(column, column);
};

/** Entry n takes a store from format n to n + 1. Add to the list, and never change a released entry. */
const MIGRATIONS: readonly Migration[] = [createTables];

export const FORMAT_VERSION = MIGRATIONS.length;

/** Call it inside a transaction that keeps other migrators out. */
export async function migrate(db: Db, engine: Engine, from: number): Promise<void> {
  for (const migration of MIGRATIONS.slice(from)) await migration(db, TYPES[engine]);
  await db.deleteFrom('whyred_format').execute();
  await db.insertInto('whyred_format').values({ version: FORMAT_VERSION }).execute();
}

/** PostgreSQL refuses NUL, and neither engine keeps a lone surrogate. JSON's escapes hide both and keep prefixes. */
export function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

export function unescaped(text: string): string {
  return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
}

/** Sorts after every text that starts with the prefix. */
export function endOfPrefix(prefix: string): string {
  return `${prefix}\u{10ffff}`;
}
