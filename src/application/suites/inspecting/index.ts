import type { Operation } from '../../operation.js';
import { getCoverage } from './get-coverage.js';
import { summarizeOutput } from './summarize-output.js';

export const inspectingOperations: readonly Operation[] = [getCoverage, summarizeOutput];
