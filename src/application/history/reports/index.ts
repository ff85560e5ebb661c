import type { Operation } from '../../operation.js';
import { exportDashboard } from './export-dashboard.js';
import { qualityReport } from './quality-report.js';

export const reportOperations: readonly Operation[] = [qualityReport, exportDashboard];
