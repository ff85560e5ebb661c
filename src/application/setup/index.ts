import type { Operation } from '../operation.js';
import { getDoctorReport } from './get-doctor-report.js';

export const setupOperations: readonly Operation[] = [getDoctorReport];
