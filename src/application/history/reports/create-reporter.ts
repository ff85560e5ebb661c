import { basename } from 'node:path';
import { messageOf } from '../../../domain/errors.js';
import { buildGrid } from '../../../domain/health/build-grid.js';
import type { BugLink } from '../../../domain/health/health-report.js';
import { STANDINGS, standingOf } from '../../../domain/health/standing.js';
import { suiteHealth, type SuiteFindings } from '../../../domain/health/suite-health.js';
import type { TestRun } from '../../../domain/run.js';
import type { Mask } from '../../../domain/secrets.js';
import type { BugLedger } from '../../../ports/bug-ledger.js';
import type { QuarantineStore } from '../../../ports/quarantine-store.js';
import type { Workspace } from '../../../ports/workspace.js';
import { standingsOf } from '../../checkout/standings.js';
import type { HistoryReader, Selection } from '../history-reader.js';
import { viewOf } from '../runs/run-view.js';
import type { Analyst } from '../verdicts/analyst.js';
import { bugFinder } from '../verdicts/presenting.js';
import type { Reporter } from './reporter.js';

interface Dependencies {
  readonly reader: HistoryReader;
  readonly analyst: Analyst;
  readonly ledger: BugLedger;
  readonly quarantine: QuarantineStore;
  readonly workspace: Workspace;
  readonly mask: Mask;
}

export function createReporter({ reader, analyst, ledger, quarantine, workspace, mask }: Dependencies): Reporter {
  async function analyse(run: TestRun, { branch, last_n }: Selection): Promise<SuiteFindings> {
    const window = { suite: run.suite, run: run.id, last_n };
    const selection = { ...window, branch };
    // The two that may trace a streak back past the window come last, so that the others share one analysis.
    return {
      history: await analyst.history(run.suite, window),
      problems: viewOf(run, []).problems.map(({ message }) => message),
      clusters: await analyst.clusters(window),
      flakes: await analyst.flaky(selection),
      timings: await analyst.timings(selection),
      trend: (await analyst.trends(selection))[0],
      triage: await analyst.triage(run, { last_n }),
      incidents: await analyst.incidents(selection, { fixed: true }),
    };
  }

  return {
    async report({ suite, branch, last_n }, work) {
      const caveats = new Set<string>();
      const note = (text: string): void => {
        caveats.add(mask(text));
        work.note(text);
      };
      await reader.refresh({ ...work, note }, { remote: true });
      const runs = (await reader.suites(suite)).length > 0 ? await reader.selectRuns({ suite, branch }) : [];
      const findBug = await bugFinder(ledger);
      const bugOf = (fingerprints: readonly string[]): BugLink | undefined => {
        const { key, url, draft } = findBug(fingerprints) ?? {};
        return key && !draft ? { key, url } : undefined;
      };
      const suites = [];
      for (const run of runs) {
        work.signal.throwIfAborted();
        const found = await analyse(run, { branch, last_n });
        const health = suiteHealth(found, bugOf);
        suites.push({ found, health, rank: STANDINGS.indexOf(standingOf([health])) });
      }
      const entries = await quarantine.read().catch((error: unknown) => {
        note(`The quarantine list is left out. ${messageOf(error)}`);
        return [];
      });
      const quarantined = await standingsOf(
        entries.filter((entry) => runs.some((run) => (entry.suite ?? run.suite) === run.suite)),
        reader,
      );
      const worstFirst = suites.sort((a, b) => a.rank - b.rank);
      return {
        report: {
          project: basename(workspace.root),
          generatedAt: new Date().toISOString(),
          suites: worstFirst.map(({ health }) => health),
          quarantine: quarantined,
          caveats: [...caveats],
        },
        grids: () => worstFirst.map(({ found, health }) => buildGrid(found, health)),
      };
    },
  };
}
