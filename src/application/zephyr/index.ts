import type { Operation } from '../operation.js';

export const zephyrOperations: readonly Operation[] = [];
