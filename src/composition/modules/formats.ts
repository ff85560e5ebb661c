import { join } from 'node:path';
import { COVERAGE_READER } from '../../ports/coverage-reader.js';
import { REPORT_READER } from '../../ports/report-reader.js';
import { feature } from '../feature.js';

export const formats = feature((provide, { assetsDir }) => {
  provide(REPORT_READER, {}, async () => {
    const { reportReader } = await import('../../adapters/driven/formats/report-reader.js');
    const { withThreads } = await import('../../adapters/driven/formats/reading-ahead.js');
    return withThreads(reportReader, join(assetsDir, '..', 'thread.js'));
  });
  provide(
    COVERAGE_READER,
    {},
    async () => (await import('../../adapters/driven/formats/coverage/coverage-reader.js')).coverageReader,
  );
});
