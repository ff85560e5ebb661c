import { plural, someOf } from '../../../../domain/text.js';
import type { Finding } from '../../../../ports/health-check.js';
import type { HistoryStore } from '../../../../ports/history-store.js';
import type { ReportReader } from '../../../../ports/report-reader.js';
import type { Workspace } from '../../../../ports/workspace.js';
import { USUAL_REPORTS, type Place } from './listing.js';

const REMEDY =
  'Point whyred at your reports with --reports, QA_REPORTS_DIR or "reports" in the config, or run a suite.';

export async function checkFolders(
  places: readonly Place[],
  { reader, store }: { reader: ReportReader; store: HistoryStore },
  workspace: Workspace,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { locations, suite } of places) {
    for (const location of locations) {
      const { length } = await reader.find(location);
      const subject = `reports ${workspace.display(location)}`;
      if (length > 0) findings.push({ subject, status: 'ok', detail: plural(length, 'file') });
      else if (suite) findings.push({ subject, status: 'ok', detail: `None yet for suite ${suite}` });
      else findings.push({ subject, status: 'warning', detail: 'No report files are there.', remedy: REMEDY });
    }
  }
  if (findings.length > 0) return findings;
  // A store that cannot be read has its own finding.
  const [latest] = await store.listRuns({ limit: 1 }).catch(() => []);
  if (latest && latest.source !== 'folder')
    return [{ subject: 'reports', status: 'ok', detail: 'No folder is needed: the latest run came another way.' }];
  const detail = `None of the usual folders exists: ${someOf(USUAL_REPORTS, 4)}.`;
  return [{ subject: 'reports', status: 'warning', detail, remedy: REMEDY }];
}
