import type { Operation } from '../operation.js';
import { syncRuns } from './sync-runs.js';

export const ciOperations: readonly Operation[] = [syncRuns];
