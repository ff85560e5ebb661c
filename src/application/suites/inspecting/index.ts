import type { Operation } from '../../operation.js';

export const inspectingOperations: readonly Operation[] = [];
