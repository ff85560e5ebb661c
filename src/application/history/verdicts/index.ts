import type { Operation } from '../../operation.js';
import { detectRegressions } from './detect-regressions.js';
import { findFlakyTests } from './find-flaky-tests.js';
import { getFailureClusters } from './get-failure-clusters.js';
import { getPassRateTrend } from './get-pass-rate-trend.js';
import { getSlowestTests } from './get-slowest-tests.js';
import { triage } from './triage.js';

export const verdictOperations: readonly Operation[] = [
  triage,
  findFlakyTests,
  detectRegressions,
  getFailureClusters,
  getSlowestTests,
  getPassRateTrend,
];
