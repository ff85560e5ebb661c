import type { Addition } from '../domain/intake/join-run.js';
import type { RunMetadata, Shard } from '../domain/report.js';
import type { RunPart } from '../domain/run.js';
import type { HistoryStore, Marks } from './history-store.js';
import { token } from './token.js';
import type { Work } from './work.js';

/** What a source has for one run: all of it, or what is to join the stored run with the same key. */
export interface Delivery extends Addition {
  /** Saved in the same transaction as the run, so that a killed import resumes where it stopped. */
  readonly marks?: Marks;
}

/** What a source may ask of the history. */
export interface Receiver extends Pick<HistoryStore, 'marks' | 'saveMarks' | 'revision'> {
  deliver(delivery: Delivery): Promise<void>;
  /** Takes parts back, and the run too if nothing else is in it. */
  withdraw(key: string, parts: readonly RunPart[]): Promise<void>;
}

export interface ReportSource {
  /** For messages, such as "GitLab project shop/web". */
  readonly name: string;
  /** Delivers what is new since the marks were saved, run by run. `builds` is how far back a remote source looks. */
  collect(receiver: Receiver, work: Work, builds?: number): Promise<void>;
}

export interface ImportRequest {
  /** Absolute files, folders or globs; by default the configured ones. */
  readonly locations: readonly string[];
  /** What the user says of the reports. It outranks what they say of themselves. */
  readonly given: RunMetadata;
}

/** The CI job that whyred runs in, from its variables. */
export interface CiJob extends Pick<RunMetadata, 'build' | 'commit' | 'branch' | 'url'> {
  readonly name?: string;
  /** Rises with each retry of the job. */
  readonly attempt?: number;
  readonly shard?: Shard;
  /** When the pipeline began, in epoch milliseconds. */
  readonly since?: number;
}

export interface FolderSource extends ReportSource {
  /** Delivers the reports that a user names. Returns how many there are. */
  import(request: ImportRequest, receiver: Receiver, work: Work): Promise<number>;
  /** Keeps what is written from now on from being delivered, until the returned function is called. */
  claim(locations: readonly string[], receiver: Receiver): Promise<() => Promise<void>>;
}

export const FOLDER_SOURCE = token<FolderSource>('FolderSource');
