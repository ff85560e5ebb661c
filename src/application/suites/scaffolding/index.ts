import type { Operation } from '../../operation.js';
import { generateTestSkeleton } from './generate-test-skeleton.js';

export const scaffoldingOperations: readonly Operation[] = [generateTestSkeleton];
