import type { Operation } from '../../operation.js';

export const reportOperations: readonly Operation[] = [];
