import { basename } from 'node:path';
import { buildGrid } from '../../../domain/health/build-grid.js';
import { causeIndexes } from '../../../domain/health/failure-causes.js';
import { STANDINGS, standingOf } from '../../../domain/health/standing.js';
import { suiteHealth, type BugOf, type SuiteFindings } from '../../../domain/health/suite-health.js';
import type { TestRun } from '../../../domain/run.js';
import type { BugLedger } from '../../../ports/bug-ledger.js';
import type { Workspace } from '../../../ports/workspace.js';
import type { HistoryReader, Selection } from '../history-reader.js';
import type { Analyst } from '../verdicts/analyst.js';
import type { Reporter } from './reporter.js';

interface Dependencies {
  readonly reader: HistoryReader;
  readonly analyst: Analyst;
  readonly ledger: BugLedger;
  readonly workspace: Workspace;
}

export function createReporter({ reader, analyst, ledger, workspace }: Dependencies): Reporter {
  async function analyse(run: TestRun, { branch, last_n }: Selection): Promise<SuiteFindings> {
    const history = await reader.window(run.suite, { last_n, upTo: run });
    const runs = history.runs.filter((packed) => packed.run.scope === 'full');
    const window = { suite: run.suite, run: run.id, last_n };
    const selection = { ...window, branch };
    const clusters = await analyst.clusters(window);
    return {
      runs,
      directory: history.tests,
      clusters,
      causeOf: causeIndexes(runs, history.tests, clusters),
      triage: await analyst.triage(run, { last_n }),
      incidents: await analyst.incidents(selection),
      flakes: await analyst.flaky(selection),
      timings: await analyst.timings(selection),
      trend: (await analyst.trends(selection))[0],
    };
  }

  async function filedBugs(): Promise<BugOf> {
    const bugs = new Map((await ledger.list()).filter(({ key }) => key).map((bug) => [bug.fingerprint, bug]));
    return (fingerprints) => {
      const bug = fingerprints.map((fingerprint) => bugs.get(fingerprint)).find(Boolean);
      return bug && { key: bug.key!, url: bug.url };
    };
  }

  return {
    async report({ suite, branch, last_n }, work) {
      const caveats: string[] = [];
      const note = (text: string): void => {
        caveats.push(text);
        work.note(text);
      };
      await reader.refresh({ ...work, note });
      const runs = (await reader.suites(suite)).length > 0 ? await reader.selectRuns({ suite, branch }) : [];
      const bugOf = await filedBugs();
      const suites = [];
      for (const run of runs) {
        work.signal.throwIfAborted();
        const found = await analyse(run, { branch, last_n });
        const health = suiteHealth(found, bugOf);
        suites.push({ found, health, rank: STANDINGS.indexOf(standingOf([health])) });
      }
      const worstFirst = suites.sort((a, b) => a.rank - b.rank);
      return {
        report: {
          project: basename(workspace.root),
          generatedAt: new Date().toISOString(),
          suites: worstFirst.map(({ health }) => health),
          quarantine: [],
          caveats,
        },
        grids: () => worstFirst.map(({ found, health }) => buildGrid(found, health)),
      };
    },
  };
}
