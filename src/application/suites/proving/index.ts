import type { Operation } from '../../operation.js';
import { findCulprit } from './find-culprit.js';
import { rerunFailures } from './rerun-failures.js';

export const provingOperations: readonly Operation[] = [rerunFailures, findCulprit];
