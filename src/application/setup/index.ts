import type { Operation } from '../operation.js';

export const setupOperations: readonly Operation[] = [];
