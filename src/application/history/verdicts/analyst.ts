import type { Cluster, FlakyTest, Incident, Timings, Trend, Triage } from '../../../domain/analysis/findings.js';
import type { TestRun } from '../../../domain/run.js';
import { token } from '../../../ports/token.js';
import type { Selection } from '../history-reader.js';

/**
 * Answers questions about history. Call `HistoryReader.refresh` first. A selection covers every suite unless it names
 * one, and the default branch unless it names another; `run` ends the window there. Lists come most important first.
 */
export interface Analyst {
  /** Judges a run's failures from that run, earlier ones, and later reruns of the same code. */
  triage(run: TestRun, options?: { readonly last_n?: number }): Promise<Triage>;
  flaky(selection: Selection): Promise<readonly FlakyTest[]>;
  incidents(selection: Selection): Promise<readonly Incident[]>;
  /** Covers every branch unless the selection names one. */
  clusters(selection: Selection): Promise<readonly Cluster[]>;
  timings(selection: Selection): Promise<Timings>;
  /** One for each suite. */
  trends(selection: Selection): Promise<readonly Trend[]>;
}

export const ANALYST = token<Analyst>('Analyst');
