import type { Operation } from '../operation.js';
import { prune } from './prune.js';
import { share } from './share.js';

export const storeOperations: readonly Operation[] = [prune, share];
