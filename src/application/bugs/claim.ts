import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { WhyredError } from '../../domain/errors.js';
import type { BugLedger, FiledBug } from '../../ports/bug-ledger.js';
import type { Work } from '../../ports/work.js';

export interface Claim {
  /**
   * Lets the claim run out instead of ending it. After a write whose fate is unknown, that holds the next call back
   * until the tracker has had time to finish it.
   */
  linger(): void;
}

/** Runs a task while no other call, in any process that shares the store, works on the same cause's bug. */
export async function withClaim<T>(
  { ledger, leaseMs }: { readonly ledger: BugLedger; readonly leaseMs: number },
  { tracker, fingerprint, title }: Pick<FiledBug, 'tracker' | 'fingerprint' | 'title'>,
  work: Work,
  task: (claim: Claim) => Promise<T>,
): Promise<T> {
  const owner = randomUUID();
  const isMine = (bug?: FiledBug): bug is FiledBug => bug?.claim?.owner === owner;
  const held = (bug: FiledBug): FiledBug => ({ ...bug, claim: { owner, until: Date.now() + leaseMs } });
  const update = (revise: (bug?: FiledBug) => FiledBug | undefined): Promise<FiledBug | undefined> =>
    ledger.update(tracker, fingerprint, revise);
  const blank: FiledBug = { tracker, fingerprint, title, state: 'filing', tests: [], reportedRuns: [], updatedAt: 0 };

  const take = (bug = blank): FiledBug => ((bug.claim?.until ?? 0) > Date.now() ? bug : held(bug));
  for (let waitMs = 10; !isMine(await update(take)); waitMs = Math.min(2 * waitMs, 250)) {
    work.progress({ message: 'Waiting for an earlier attempt to file this bug' });
    await sleep(waitMs);
    if (work.signal.aborted) throw new WhyredError('cancelled', 'Filing the bug was cancelled.');
  }

  const renew = (): Promise<unknown> => update((bug) => (isMine(bug) ? held(bug) : bug));
  const heartbeat = setInterval(() => void renew().catch(() => {}), leaseMs / 4);
  let lingers = false;
  try {
    return await task({ linger: () => (lingers = true) });
  } finally {
    clearInterval(heartbeat);
    if (lingers) await renew();
    else await update((bug) => (!isMine(bug) ? bug : bug.state === 'filed' ? { ...bug, claim: undefined } : undefined));
  }
}
