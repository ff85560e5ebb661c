import type { Operation } from '../operation.js';

export const chatOperations: readonly Operation[] = [];
