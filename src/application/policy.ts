import type { Effect, Signature, Toolset } from './operation.js';

export interface Policy {
  readonly readOnly: boolean;
  readonly enableWrites: boolean;
  /** What would turn the toolset on, or nothing if it is on. */
  remedyIfOff(toolset: Toolset): string | undefined;
}

export function isReadOnly(effect: Effect): boolean {
  return effect === 'read' || effect === 'fetch';
}

/** The one place that decides what is listed and what may run. Returns the remedy, or nothing if it is allowed. */
export function remedyIfHidden({ tool, effect, toolset }: Signature, policy: Policy): string | undefined {
  if (policy.readOnly && !isReadOnly(effect)) return 'Start whyred without --read-only.';
  if (effect === 'edit' && !policy.enableWrites) return 'It changes files in the checkout: pass --enable-writes.';
  return tool ? policy.remedyIfOff(toolset) : undefined;
}
