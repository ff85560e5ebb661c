import type { Operation } from '../../operation.js';
import { compareRuns } from './compare-runs.js';
import { getFailureDetails } from './get-failure-details.js';
import { getRunSummary } from './get-run-summary.js';
import { getTestHistory } from './get-test-history.js';
import { getTestResults } from './get-test-results.js';
import { listRuns } from './list-runs.js';

export const runOperations: readonly Operation[] = [
  listRuns,
  getRunSummary,
  getTestResults,
  getFailureDetails,
  getTestHistory,
  compareRuns,
];
