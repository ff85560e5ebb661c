import type { HealthReport } from '../domain/health/health-report.js';
import type { TestGrid } from '../domain/health/test-grid.js';
import { token } from './token.js';

export interface Dashboard {
  /** One HTML page that needs nothing else. There is a grid for each of the report's suites, in their order. */
  render(report: HealthReport, grids: readonly TestGrid[]): Promise<string>;
  /** Hands a file to the user's browser. */
  show(path: string): Promise<void>;
}

export const DASHBOARD = token<Dashboard>('Dashboard');
