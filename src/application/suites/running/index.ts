import type { Operation } from '../../operation.js';

export const runningOperations: readonly Operation[] = [];
