import type { Operation } from '../../operation.js';

export const scaffoldingOperations: readonly Operation[] = [];
