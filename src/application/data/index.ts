import type { Operation } from '../operation.js';
import { queryTestData } from './query-test-data.js';

export const dataOperations: readonly Operation[] = [queryTestData];
