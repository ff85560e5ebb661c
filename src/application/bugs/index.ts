import type { Operation } from '../operation.js';
import { createBug, type TrackerKind } from './create-bug.js';
import { investigate } from './investigate.js';

export { TRACKER_KINDS, type TrackerKind } from './create-bug.js';

/** The filing tool is named after the tracker. */
export function bugOperations(tracker: TrackerKind): readonly Operation[] {
  return [createBug(tracker), investigate];
}
