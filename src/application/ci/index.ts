import type { Operation } from '../operation.js';

export const ciOperations: readonly Operation[] = [];
