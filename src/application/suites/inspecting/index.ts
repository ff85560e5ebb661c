import type { Operation } from '../../operation.js';
import { getCoverage } from './get-coverage.js';

export const inspectingOperations: readonly Operation[] = [getCoverage];
