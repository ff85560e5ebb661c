import type { Operation } from '../../operation.js';

export const runOperations: readonly Operation[] = [];
