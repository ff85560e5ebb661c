import type { Operation } from '../../operation.js';

export const verdictOperations: readonly Operation[] = [];
