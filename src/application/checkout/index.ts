import type { Operation } from '../operation.js';
import { gate } from './gate.js';
import { quarantineTest } from './quarantine-test.js';

export const checkoutOperations: readonly Operation[] = [quarantineTest, gate];
