import type { BugLedger } from '../../src/ports/bug-ledger.js';

export function fakeBugLedger(): BugLedger {
  const bugs = new Map();
  return {
    async update(tracker, fingerprint, revise) {
      const key = JSON.stringify([tracker, fingerprint]);
      const revised = revise(bugs.get(key));
      if (revised) bugs.set(key, revised);
      else bugs.delete(key);
      return revised;
    },
    list: async () => [...bugs.values()].sort((a, b) => b.updatedAt - a.updatedAt),
  };
}
