import { allure } from './allure.js';
import { ctrf } from './ctrf.js';
import { cucumber } from './cucumber.js';
import type { Findings } from './findings.js';
import type { Formats } from './format.js';
import { goTest } from './go-test.js';
import { jest } from './jest.js';
import { junit } from './junit.js';
import { mocha } from './mocha.js';
import { nunit } from './nunit.js';
import { playwright } from './playwright.js';
import { tap } from './tap.js';
import { testng } from './testng.js';
import { trx } from './trx.js';
import { xunitNet } from './xunit-net.js';

export const REPORT_FORMATS: Formats<Findings> = {
  xml: [junit, testng, trx, nunit, xunitNet],
  json: [playwright, jest, mocha, ctrf, cucumber, allure],
  lines: [goTest, tap],
};
