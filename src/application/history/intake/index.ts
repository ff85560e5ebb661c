import type { Operation } from '../../operation.js';

export const intakeOperations: readonly Operation[] = [];
