import type { Operation } from '../../operation.js';

export const provingOperations: readonly Operation[] = [];
