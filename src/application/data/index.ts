import type { Operation } from '../operation.js';

export const dataOperations: readonly Operation[] = [];
