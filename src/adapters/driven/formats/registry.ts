import type { Findings } from './findings.js';
import type { Formats } from './format.js';
import { jest } from './jest.js';
import { junit } from './junit.js';
import { mocha } from './mocha.js';
import { playwright } from './playwright.js';

export const REPORT_FORMATS: Formats<Findings> = {
  xml: [junit],
  json: [playwright, jest, mocha],
  lines: [],
};
