import type { Cluster, FlakyTest, Incident, Timings, Trend, Triage } from '../../../domain/analysis/findings.js';
import type { History } from '../../../domain/history.js';
import type { RunRecord, TestRun } from '../../../domain/run.js';
import { token } from '../../../ports/token.js';
import type { Selection } from '../history-reader.js';

/**
 * Answers questions about history. Call `HistoryReader.refresh` first. A selection covers every suite unless it names
 * one, and the default branch unless it names another; `run` ends the window there. Lists come most important first.
 */
export interface Analyst {
  /** For `refresh`: does a new run's share of the analysis while other threads still parse. It changes no answer. */
  readonly foresee: (record: RunRecord) => void;
  /** The runs that `clusters` reads for one suite, which a cluster's `cells` point into. */
  history(suite: string, selection: Selection): Promise<History>;
  /** Judges a run's failures from that run, earlier ones, and later reruns of the same code. */
  triage(run: TestRun, options?: { readonly last_n?: number }): Promise<Triage>;
  flaky(selection: Selection): Promise<readonly FlakyTest[]>;
  /** Open ones, and with `fixed` the others after them. */
  incidents(selection: Selection, options?: { readonly fixed?: boolean }): Promise<readonly Incident[]>;
  /** Covers every branch unless the selection names one. */
  clusters(selection: Selection): Promise<readonly Cluster[]>;
  timings(selection: Selection): Promise<Timings>;
  /** One for each suite. */
  trends(selection: Selection): Promise<readonly Trend[]>;
}

export const ANALYST = token<Analyst>('Analyst');
