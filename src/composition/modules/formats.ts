import { COVERAGE_READER } from '../../ports/coverage-reader.js';
import { REPORT_READER } from '../../ports/report-reader.js';
import { feature } from '../feature.js';

export const formats = feature((provide) => {
  provide(REPORT_READER, {}, async () => (await import('../../adapters/driven/formats/report-reader.js')).reportReader);
  provide(
    COVERAGE_READER,
    {},
    async () => (await import('../../adapters/driven/formats/coverage/coverage-reader.js')).coverageReader,
  );
});
