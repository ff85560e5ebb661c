import { HISTORY_READER } from '../../application/history/history-reader.js';
import { REPORTER } from '../../application/history/reports/reporter.js';
import { ANALYST } from '../../application/history/verdicts/analyst.js';
import { BUG_LEDGER } from '../../ports/bug-ledger.js';
import { DASHBOARD } from '../../ports/dashboard.js';
import { QUARANTINE_STORE } from '../../ports/quarantine-store.js';
import { MASK, WORKSPACE } from '../../ports/workspace.js';
import { feature } from '../feature.js';

export const reports = feature((provide, { assetsDir }) => {
  provide(
    REPORTER,
    {
      reader: HISTORY_READER,
      analyst: ANALYST,
      ledger: BUG_LEDGER,
      quarantine: QUARANTINE_STORE,
      workspace: WORKSPACE,
      mask: MASK,
    },
    async (deps) => {
      const { createReporter } = await import('../../application/history/reports/create-reporter.js');
      return createReporter(deps);
    },
  );
  provide(DASHBOARD, {}, async () => {
    const { createHtmlDashboard } = await import('../../adapters/driven/dashboard/html-dashboard.js');
    return createHtmlDashboard(assetsDir);
  });
});
