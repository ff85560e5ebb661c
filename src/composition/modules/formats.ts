import { REPORT_READER } from '../../ports/report-reader.js';
import { feature } from '../feature.js';

export const formats = feature((provide) => {
  provide(REPORT_READER, {}, async () => (await import('../../adapters/driven/formats/report-reader.js')).reportReader);
});
