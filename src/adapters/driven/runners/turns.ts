import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { codeOf, WhyredError } from '../../../domain/errors.js';
import type { Work } from '../../../ports/work.js';

const RETRY_MS = 100;
/** A holder refreshes its lock twice in this time, so only one that was killed lets it go stale. */
const STALE_MS = 20_000;

/** Runs the task once no other holder of the key, in any process, is at work. */
export async function takeTurn<T>(
  lockDir: string,
  key: string,
  work: Work,
  task: () => Promise<T>,
  rival = 'run of this suite',
): Promise<T> {
  const release = await acquire(
    join(lockDir, createHash('sha256').update(key).digest('hex').slice(0, 16)),
    work,
    rival,
  );
  try {
    return await task();
  } finally {
    await release().catch(() => {}); // A lock that was taken over is no longer ours to remove.
  }
}

async function acquire(path: string, work: Work, rival: string): Promise<() => Promise<void>> {
  const onCompromised = (): void => work.note(`A lock was lost, so another ${rival} may have overlapped this one.`);
  while (!work.signal.aborted) {
    try {
      return await lock(path, { realpath: false, stale: STALE_MS, onCompromised });
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED') throw error;
      work.progress({ message: `Waiting for another ${rival} to end` });
      await sleep(RETRY_MS);
    }
  }
  throw new WhyredError('cancelled', 'The run was cancelled before it started.');
}
