import type { Operation } from '../operation.js';

export const storeOperations: readonly Operation[] = [];
