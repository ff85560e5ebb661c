import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseSync } from 'node:sqlite';
import * as fc from 'fast-check';
import { reportFiles, upTo, wholeBuilds, workspaceWithBuilds } from '../support/many-builds.js';
import { describeWith } from '../support/needs.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { storesIn } from '../support/stores.js';
import { cleanEnv, cli, ENTRY, mcp } from '../support/whyred.js';

const storeFile = (root) => join(root, '.whyred/history.db');

/** Looks into a copy, so that the next process finds the files just as the last one left them. */
async function savedBuilds(root, tests?) {
  const copy = scratch();
  if (existsSync(join(root, '.whyred'))) cpSync(join(root, '.whyred'), join(copy, '.whyred'), { recursive: true });
  const { history } = storesIn(copy);
  const builds = await wholeBuilds(history, tests);
  await history.close();
  rmSync(copy, { recursive: true });
  return builds;
}

async function imported(builds) {
  const root = workspaceWithBuilds(builds);
  expect((await cli(root, ['import'])).code).toBe(0);
  return root;
}

function alter(root, statement) {
  const file = new DatabaseSync(storeFile(root));
  file.exec(`${statement}; pragma wal_checkpoint(truncate)`);
  file.close();
}

it('loses no finished run and leaves no half one, killed 100 times while importing', async () => {
  const BUILDS = 60;
  const root = workspaceWithBuilds(BUILDS);
  const lastWrite = () => statSync(`${storeFile(root)}-wal`, { throwIfNoEntry: false })?.mtimeMs;
  const delays = await fc.sample(fc.noBias(fc.nat(25)), { seed: 1, numRuns: 1_000 });
  let saved = [];
  let [kills, midway] = [0, 0];
  while (kills < 100) {
    const before = lastWrite();
    const importing = cli(root, ['import']);
    // Killing during start-up would prove nothing, so the delay counts from the first write.
    while (lastWrite() === before && importing.child.exitCode === null) await sleep(1);
    await sleep(delays.pop());
    importing.child.kill('SIGKILL');
    const { code, stderr } = await importing;
    expect(stderr).toBe('');
    if (code === null) kills++;

    const builds = await savedBuilds(root);
    expect(builds.slice(0, saved.length)).toEqual(saved);
    if (builds.length > saved.length && builds.length < BUILDS) midway++;
    saved = builds;
    if (saved.length < BUILDS) continue;
    rmSync(join(root, '.whyred'), { recursive: true });
    saved = [];
  }
  expect(midway).toBeGreaterThan(10);
  expect((await cli(root, ['import'])).code).toBe(0);
  expect(await savedBuilds(root)).toEqual(upTo(BUILDS));
}, 600_000);

it('gives each run once when eight processes import at once', async () => {
  const root = workspaceWithBuilds(40);
  const ended = await Promise.all(upTo(8).map(() => cli(root, ['import', '--json'])));
  expect(ended.map(({ code, stderr }) => [code, stderr])).toEqual(upTo(8).map(() => [0, '']));
  expect(ended.reduce((sum, { json }) => sum + json.added, 0)).toBe(40);
  expect(await savedBuilds(root)).toEqual(upTo(40));
});

it('stops on a disk that takes no more, and carries on once it does', async () => {
  const root = await imported(3);
  writeFiles(root, reportFiles(4, 40));
  // A limit on the size of files needs no privileges, unlike a small file system.
  const limited = spawnSync('bash', ['-c', 'ulimit -f 300; exec "$@"', '-', process.execPath, ENTRY, 'triage'], {
    cwd: root,
    env: cleanEnv(),
    encoding: 'utf8',
  });
  expect(limited.status).toBe(2);
  expect(limited.stderr).toMatch(/history\.db; it may be full.*Free some space/s);
  expect((await savedBuilds(root)).slice(0, 3)).toEqual(upTo(3));
  expect((await cli(root, ['triage'])).code).toBe(0);
  expect(await savedBuilds(root)).toEqual(upTo(40));
});

describe('a corrupt store', () => {
  const damages = {
    'another kind of file': (bytes) => bytes.fill('not a database '),
    'a file cut short': (bytes) => bytes.subarray(0, 20_000),
    'overwritten pages': (bytes) => bytes.fill(7, 8_192),
  };

  it.each(Object.keys(damages))('is named and left alone: %s', async (damage) => {
    const root = await imported(3);
    const damaged = damages[damage](readFileSync(storeFile(root)));
    writeFileSync(storeFile(root), damaged);
    writeFiles(root, reportFiles(4, 4));
    const { code, stderr } = await cli(root, ['triage']);
    expect(code).toBe(2);
    expect(stderr).toMatch(/history\.db is corrupt.*move history\.db\* aside/s);
    expect((await cli(root, ['doctor'])).stdout).toContain('corrupt');
    expect(readFileSync(storeFile(root)).equals(damaged)).toBe(true);
  });

  it.each(['columns', 'failures'])('gives no answer from a run with damaged %s', async (column) => {
    const root = await imported(3);
    alter(
      root,
      `update whyred_runs set ${column} = cast(substr(${column}, 1, length(${column}) - 9) || x'020202020202020202' as blob)`,
    );
    const { code, stderr } = await cli(root, ['triage']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('corrupt')]);
  });

  it('is replaced under a running server once it is moved aside', async () => {
    const root = await imported(3);
    const server = await mcp(root);
    expect((await server.call('list_runs')).data.runs).toHaveLength(3);
    rmSync(join(root, '.whyred'), { recursive: true });
    const { data } = await server.call('triage');
    await server.close();
    expect(data.failures).toMatchObject([{ id: 'C::only in 3 no 0' }]);
    expect(await savedBuilds(root)).toEqual(upTo(3));
  });
});

it('neither reads nor writes a store from a newer version, even one migrated under a running server', async () => {
  const root = await imported(3);
  const server = await mcp(root);
  await server.call('triage');
  alter(root, 'update whyred_format set version = version + 1');
  const bytes = readFileSync(storeFile(root));
  writeFiles(root, reportFiles(4, 4));
  const refusal = /from a newer whyred.*Upgrade whyred/s;
  expect(await server.call('triage')).toMatchObject({ isError: true, text: expect.stringMatching(refusal) });
  await server.close();
  for (const args of [['triage'], ['prune', '--keep', '1']]) {
    expect(await cli(root, args)).toMatchObject({ code: 2, stderr: expect.stringMatching(refusal) });
  }
  expect(readFileSync(storeFile(root)).equals(bytes)).toBe(true);
});

const isRoot = process.getuid?.() === 0;

describeWith('setpriv', !isRoot || spawnSync('setpriv', ['--version']).status === 0)('a read-only workspace', () => {
  function readOnly(root, args) {
    const setModes = (change) => spawnSync('chmod', ['-R', change, root]);
    // Root ignores file modes, unless it gives up that capability.
    const [program, ...rest] = [
      ...(isRoot ? ['setpriv', '--bounding-set=-dac_override'] : []),
      process.execPath,
      ENTRY,
      ...args,
    ];
    setModes('a-w');
    const ended = spawnSync(program, rest, { cwd: root, env: cleanEnv(), encoding: 'utf8' });
    setModes('u+w');
    return ended;
  }

  it('answers from the store that it has', async () => {
    const root = await imported(3);
    expect(readOnly(root, ['triage'])).toMatchObject({ status: 0, stdout: expect.stringContaining('broke in 3') });
  });

  it('answers from a store that is a single file', async () => {
    const root = await imported(3);
    for (const suffix of ['-wal', '-shm']) rmSync(storeFile(root) + suffix, { force: true });
    expect(readOnly(root, ['triage'])).toMatchObject({ status: 0, stdout: expect.stringContaining('broke in 3') });
  });

  it('says why it cannot take in a new report', async () => {
    const withStore = await imported(3);
    writeFiles(withStore, reportFiles(4, 4));
    for (const root of [withStore, workspaceWithBuilds(1)]) {
      expect(readOnly(root, ['triage'])).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(/read-only|not writable/),
      });
    }
    expect(await savedBuilds(withStore)).toEqual(upTo(3));
  });
});

it('creates no store merely by reading', async () => {
  const root = scratch();
  await cli(root, ['runs']);
  await cli(root, ['doctor']);
  expect(readdirSync(root)).toEqual([]);
});
