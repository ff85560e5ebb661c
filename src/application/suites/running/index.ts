import type { Operation } from '../../operation.js';
import { detectFramework } from './detect-framework.js';
import { listSuites } from './list-suites.js';
import { runTests } from './run-tests.js';

export const runningOperations: readonly Operation[] = [listSuites, runTests, detectFramework];
