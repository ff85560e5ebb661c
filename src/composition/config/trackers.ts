import type { TrackerKind } from '../../application/bugs/index.js';
import type { Setup } from '../setup.js';

export const trackerSettings = {};

export function trackerKind(_setup: Setup): TrackerKind {
  return 'jira';
}
