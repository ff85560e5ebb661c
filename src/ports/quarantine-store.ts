import type { QuarantineEntry } from '../domain/quarantine.js';
import { token } from './token.js';

export interface QuarantineStore {
  /** Where reviewers find it. */
  readonly location: string;
  read(): Promise<readonly QuarantineEntry[]>;
  /** Parallel updates are all kept. */
  update(revise: (entries: readonly QuarantineEntry[]) => readonly QuarantineEntry[]): Promise<void>;
}

export const QUARANTINE_STORE = token<QuarantineStore>('QuarantineStore');
