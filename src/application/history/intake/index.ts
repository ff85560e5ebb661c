import type { Operation } from '../../operation.js';
import { importReports } from './import-reports.js';

export const intakeOperations: readonly Operation[] = [importReports];
