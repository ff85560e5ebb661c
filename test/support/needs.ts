import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

function skipAloud(reason: string) {
  process.stderr.write(`Skipping tests: ${reason}\n`);
  return describe.skip;
}

/** `describe` for tests that need a system program: they skip aloud without it, but fail under CI=true. */
export function describeWith(program: string, present: boolean) {
  if (present) return describe;
  if (process.env.CI !== 'true') return skipAloud(`${program} is not installed (.ci/run installs it)`);
  return (name: string) =>
    it(name, () => {
      throw new Error(`${program} must be installed under CI=true`);
    });
}

/** Other people's files (report corpus, API contracts, datasets) live beside the checkout, not in it. */
export function sharedPath(path: string) {
  return fileURLToPath(new URL(`../../../shared/${path}`, import.meta.url));
}

export function describeWithShared(path: string) {
  return existsSync(sharedPath(path)) ? describe : skipAloud(`../shared/${path} is absent`);
}
