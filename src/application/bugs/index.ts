import type { Operation } from '../operation.js';

export type TrackerKind = 'jira' | 'github' | 'gitlab';

/** The filing tool is named after the tracker. */
export function bugOperations(_tracker: TrackerKind): readonly Operation[] {
  return [];
}
