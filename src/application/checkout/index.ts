import type { Operation } from '../operation.js';

export const checkoutOperations: readonly Operation[] = [];
