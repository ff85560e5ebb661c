import type { Operation } from '../operation.js';
import { demo } from './demo.js';
import { getDoctorReport } from './get-doctor-report.js';
import { init } from './init.js';

export const setupOperations: readonly Operation[] = [getDoctorReport, init, demo];
