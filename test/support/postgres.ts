import { execFile, execFileSync } from 'node:child_process';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { globSync } from 'tinyglobby';
import { freePort } from '../../src/adapters/driven/processes/free-port.js';
import { describeWith } from './needs.js';

export const PASSWORD = 'correct-horse-9';

const [initdb] = globSync('*/bin/initdb', { cwd: '/usr/lib/postgresql', absolute: true });

export const describeWithPostgres = describeWith('PostgreSQL', initdb !== undefined);

/** A private server on loopback, with its own files. `remove` it when done. */
export async function startPostgres() {
  const dir = mkdtempSync(join(tmpdir(), 'whyred-postgres-'));
  const idOf = (flag) => Number(execFileSync('id', [flag, 'postgres'], { encoding: 'utf8' }));
  // The server refuses to run as root.
  const owner = process.getuid() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : undefined;
  if (owner) chownSync(dir, owner.uid, owner.gid);
  const run = (program, ...args) =>
    promisify(execFile)(join(dirname(initdb), program), ['-D', 'data', ...args], { cwd: dir, ...owner });

  writeFileSync(join(dir, 'password'), PASSWORD);
  await run(
    'initdb',
    '--no-sync',
    '--username=qa',
    '--pwfile=password',
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    '--locale=C',
  );
  const port = await freePort();
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -c shared_buffers=16MB`;
  const server = {
    url: `postgres://qa:${PASSWORD}@127.0.0.1:${port}/postgres`,
    start: () => run('pg_ctl', '--wait', '--log=log', '-o', settings, 'start'),
    /** As a crash would: no connection is closed in good order. */
    crash: () => run('pg_ctl', '--wait', '--mode=immediate', 'stop'),
    async connect() {
      const client = new pg.Client(server.url).on('error', () => {});
      await client.connect();
      return client;
    },
    async remove() {
      await server.crash().catch(() => {});
      rmSync(dir, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}
