import type { Operation } from '../operation.js';

export const cassetteOperations: readonly Operation[] = [];
