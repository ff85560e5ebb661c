import { cpSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { FORMAT_VERSION } from '../../src/adapters/driven/history/schema.js';
import { junitXml } from '../support/junit-xml.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { storesIn } from '../support/stores.js';
import { cli } from '../support/whyred.js';

// Each fixture is what its version wrote for ten nightly builds, the first pruned, with one draft and one quarantine entry.
const formats = Array.from({ length: FORMAT_VERSION }, (_, n) => n + 1);

describe.each(formats)('what was stored in format %i', (format) => {
  let dir;
  const ask = async (...args) => (await cli(dir, [...args, '--json'])).json;
  beforeEach(() => {
    dir = scratch();
    const fixture = fileURLToPath(new URL(`../fixtures/stores/format-${format}`, import.meta.url));
    cpSync(fixture, join(dir, '.whyred'), { recursive: true });
    renameSync(join(dir, '.whyred/whyred.quarantine.json'), join(dir, 'whyred.quarantine.json'));
  });

  it('opens whole', async () => {
    const { history, bugs } = storesIn(dir);
    const runs = await history.listRuns();
    expect(runs.map(({ build }) => Number(build))).toEqual([10, 9, 8, 7, 6, 5, 4, 3, 2]);
    expect(await history.results(runs[0].id)).toMatchObject([
      { id: 'shop.Cart::adds', status: 'passed', durationMs: 250, group: 'cart' },
      { id: 'shop.Cart::adds #2', name: 'adds' },
      { name: 'größe 🎉', file: 'cart.spec.ts', line: 7 },
      { name: 'ships', status: 'skipped', skipReason: 'later' },
      {
        error: { type: 'TypeError', message: 'rate is not a function', stack: 'at total (src/cart.ts:3:1)' },
        output: expect.stringContaining('POST /pay'),
        attachments: [{ name: 'shot.png' }],
      },
      { status: 'flaky', attempts: [{ status: 'failed' }, { status: 'passed' }] },
    ]);
    expect(await history.parts(runs[0].id)).toMatchObject([{ name: 'reports/build-10.xml' }]);
    expect(await bugs.list()).toMatchObject([{ tests: ['shop.Cart::pays'] }]);
    await history.close();
  });

  it('still knows its bug and its quarantined error', async () => {
    expect((await ask('triage')).causes[0]).toMatchObject({ firstBad: { build: '7' }, bug: { draft: true } });
    await ask('bug', 'pays');
    expect(readdirSync(join(dir, '.whyred/drafts'))).toHaveLength(1);

    const commit = 'b'.repeat(40);
    const report = junitXml({ adds: true, suggests: 'Timeout 9000ms exceeded' }, { commit, branch: 'main' });
    writeFiles(dir, { 'reports/build-11.xml': report.replaceAll('"shop"', '"shop.Cart"') });
    expect((await cli(dir, ['gate', '--commit', commit])).code).toBe(0);
  });
});
