import type { Stores } from '../../adapters/driven/history/index.js';
import { BUG_LEDGER } from '../../ports/bug-ledger.js';
import { HISTORY_STORE } from '../../ports/history-store.js';
import { token } from '../../ports/token.js';
import { feature } from '../feature.js';

const STORES = token<Stores>('Stores');

export const store = feature((provide, { workspace }) => {
  provide(STORES, {}, async () => (await import('../../adapters/driven/history/index.js')).localStores(workspace));
  provide(HISTORY_STORE, { stores: STORES }, ({ stores }) => stores.history);
  provide(BUG_LEDGER, { stores: STORES }, ({ stores }) => stores.bugs);
});
