import { PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler, sql } from 'kysely';
import pg from 'pg';
import { codeOf, messageOf, WhyredError } from '../../../domain/errors.js';
import { isLoopback } from '../http/address.js';
import type { Backend } from './database.js';
import { kyselyOn, type Link } from './dialect.js';

/** Any number will do, as long as every version of whyred takes the same. */
const MIGRATION_LOCK = 0x77687972;

/** The time-outs keep a CI job that vanished mid-write from holding its project's lock. */
const BEGIN = `begin isolation level read committed;
  set local lock_timeout = '90s'; set local idle_in_transaction_session_timeout = '60s'`;

export function postgresBackend(databaseUrl: string): Backend {
  const url = parseAddress(databaseUrl);
  const location = url ? `PostgreSQL at ${url.searchParams.get('host') ?? url.host}${url.pathname}` : 'PostgreSQL';
  const pool = new pg.Pool({
    connectionString: url?.href,
    fallback_application_name: 'whyred',
    max: 4,
    connectionTimeoutMillis: 15_000,
    query_timeout: 120_000,
    keepAlive: true,
    allowExitOnIdle: true,
  });
  // A dropped connection is also an event, which would end the process unheard. The next query opens a new one.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));

  async function acquire(): Promise<Link> {
    let client: pg.PoolClient;
    try {
      client = await pool.connect();
    } catch (error) {
      throw explain(error, `${location} cannot be reached`);
    }
    let failed = false;
    async function query(text: string, parameters: readonly unknown[] = []): Promise<unknown[]> {
      try {
        return (await client.query<object>(text, [...parameters])).rows;
      } catch (error) {
        failed = true;
        throw explain(
          error,
          isDropped(error) ? `The connection to ${location} was lost` : `${location} refused a query`,
        );
      }
    }
    return { query, begin: () => query(BEGIN), release: () => client.release(failed) };
  }

  const db = kyselyOn(acquire, {
    createAdapter: () => new PostgresAdapter(),
    createQueryCompiler: () => new PostgresQueryCompiler(),
    createIntrospector: (db) => new PostgresIntrospector(db),
  });
  const OWN_TABLES = sql`pg_class where relname like 'whyred\\_%' and relkind = 'r' and pg_table_is_visible(oid)`;

  return {
    engine: 'PostgreSQL',
    location,
    async open() {
      if (url) return db;
      // The value is left out, since it holds a password.
      throw new WhyredError(
        'config',
        'WHYRED_DATABASE_URL is not a PostgreSQL address.',
        'Start it with postgres://, and percent-encode any / ? # or @ in the password.',
      );
    },
    hasTables: async (db) =>
      (await sql`select 1 from ${OWN_TABLES} and relname = 'whyred_format'`.execute(db)).rows.length > 0,
    lockSchema: async (db) => void (await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(db)),
    async inspect(db) {
      const { rows } = await sql<{
        bytes: string;
      }>`select sum(pg_total_relation_size(oid)) as bytes from ${OWN_TABLES}`.execute(db);
      return { bytes: Number(rows[0]!.bytes) };
    },
    close: async () => (pool.ending ? undefined : pool.end()),
  };
}

/** An "@" past the host means that an unescaped password has spilled into the rest. */
export function parseAddress(databaseUrl: string): URL | undefined {
  const url = URL.parse(databaseUrl.trim());
  if (!url || !/^postgres(ql)?:$/.test(url.protocol) || `${url.pathname}${url.search}${url.hash}`.includes('@')) {
    return undefined;
  }
  const { searchParams } = url;
  const host = searchParams.get('host') ?? url.hostname;
  const isLocal = /^(\/|%2f|$)/i.test(host) || isLoopback({ hostname: host });
  if (!isLocal && !searchParams.has('sslmode') && !searchParams.has('ssl')) searchParams.set('sslmode', 'verify-full');
  // An sslmode then means what it means to psql.
  searchParams.set('uselibpqcompat', 'true');
  return url;
}

/** Classes 08 and 57P are the server's word for it; any error that is not the server's is the socket's. */
function isDropped(error: unknown): boolean {
  return !(error instanceof pg.DatabaseError) || /^(08|57P|25P03)/.test(error.code ?? '');
}

const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/^28|^ SASL/, 'Check the user and password in WHYRED_DATABASE_URL, and that the server admits this machine.'],
  [/^3D000/, 'Create the database: whyred makes only its tables.'],
  [/^42501|^3F000/, 'Grant the user CREATE on a schema, and SELECT, INSERT, UPDATE and DELETE on the whyred_ tables.'],
  [/^25006/, 'Point WHYRED_DATABASE_URL at a server that takes writes.'],
  [/^53100/, 'Free some space on the server. The saved runs are intact.'],
  [/^55P03/, 'Another process is writing to this project. Try again.'],
  [
    /SSL|TLS|certificate/,
    'Add ?sslrootcert=FILE to WHYRED_DATABASE_URL for a private authority, or ?sslmode=disable on a trusted network.',
  ],
];

function explain(error: unknown, what: string): WhyredError {
  const code = codeOf(error) ?? '';
  // A host with several addresses fails with an AggregateError, which has a code but no message.
  const reason = (messageOf(error) || code).replace(/\.$/, '');
  const remedy =
    REMEDIES.find(([pattern]) => pattern.test(`${code} ${reason}`))?.[1] ??
    'Check the server and WHYRED_DATABASE_URL, then try again. A run is saved whole or not at all.';
  return new WhyredError('store', `${what}: ${reason}.`, remedy);
}
