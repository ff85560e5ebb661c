import type { HealthReport } from '../../../domain/health/health-report.js';
import { headlineOf, reasonsOf, standingOf, type Standing } from '../../../domain/health/standing.js';
import type { Tone } from '../../doc.js';

export const STANDING_TONES: Readonly<Record<Standing, Tone>> = {
  sound: 'good',
  red: 'bad',
  incomplete: 'bad',
  unsettled: 'warn',
  'no-data': 'warn',
};

export function conclusionOf({ suites }: HealthReport): { summary: string; standing: Standing } {
  return { summary: `${headlineOf(suites)}. ${reasonsOf(suites)}`, standing: standingOf(suites) };
}
