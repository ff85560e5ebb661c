import type { FixtureRecord } from '../domain/fixtures.js';
import { token } from './token.js';

export interface FixtureStore {
  /** Each entity's records as they are now, in the order written. */
  entities(): Promise<ReadonlyMap<string, readonly FixtureRecord[]>>;
}

export const FIXTURE_STORE = token<FixtureStore>('FixtureStore');
