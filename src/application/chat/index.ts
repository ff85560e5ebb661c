import type { Operation } from '../operation.js';
import { postReport } from './post-report.js';

export const chatOperations: readonly Operation[] = [postReport];
