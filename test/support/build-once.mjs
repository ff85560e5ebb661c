import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/** End-to-end tests drive dist/index.js, so it must match the source. */
export default function buildOnce() {
  execFileSync(process.execPath, [fileURLToPath(new URL('../../config/build.mjs', import.meta.url))], {
    stdio: 'inherit',
  });
}
