import type { Cassette, Exchange } from '../domain/cassettes/cassette.js';
import { token } from './token.js';

export interface Backup {
  /** Puts every cassette but `kept` back as it was, and ends the backup. Returns the paths that had changed. */
  restore(kept?: Cassette): Promise<readonly string[]>;
}

export interface CassetteLibrary {
  /** In the order of their paths. */
  list(): Promise<readonly Cassette[]>;
  /** As recorded, credentials and all. */
  read(cassette: Cassette): Promise<readonly Exchange[]>;
  backUp(): Promise<Backup>;
  remove(cassette: Cassette): Promise<void>;
}

export const CASSETTE_LIBRARY = token<CassetteLibrary>('CassetteLibrary');
