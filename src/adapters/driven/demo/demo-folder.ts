import { cp, mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { shopHistory } from './shop-history.js';

const CONFIG = {
  suites: [{ name: 'unit', runner: 'node-test' }],
  reports: [{ path: 'nightly-reports', suite: 'nightly' }],
};

export async function writeDemoFolder(assetsDir: string): Promise<string> {
  const dir = await mkdtemp(join(tmpdir(), 'whyred-demo-'));
  await cp(join(assetsDir, 'demo'), dir, { recursive: true });
  await writeFile(join(dir, 'whyred.config.json'), `${JSON.stringify(CONFIG, null, 2)}\n`);
  await mkdir(join(dir, 'nightly-reports'));
  for (const [name, xml] of shopHistory(Date.now())) await writeFile(join(dir, 'nightly-reports', name), xml);
  return dir;
}
