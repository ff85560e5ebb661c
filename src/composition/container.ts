import { Container } from 'inversify';
import { HISTORY_STORE, type HistoryStore } from '../ports/history-store.js';
import type { Needs, Resolved } from '../ports/token.js';
import { cassettes } from './modules/cassettes.js';
import { chat } from './modules/chat.js';
import { core, type Basics } from './modules/core.js';
import { fixtures } from './modules/fixtures.js';
import { formats } from './modules/formats.js';
import { http } from './modules/http.js';
import { onboarding } from './modules/onboarding.js';
import { proving } from './modules/proving.js';
import { reports } from './modules/reports.js';
import { runners } from './modules/runners.js';
import { sources } from './modules/sources.js';
import { store } from './modules/store.js';
import { trackers } from './modules/trackers.js';
import { verdicts } from './modules/verdicts.js';
import { zephyr } from './modules/zephyr.js';
import type { Setup } from './setup.js';

const FEATURES = [
  store,
  formats,
  http,
  sources,
  verdicts,
  runners,
  proving,
  trackers,
  fixtures,
  cassettes,
  zephyr,
  reports,
  chat,
];

export interface Wiring {
  resolve<N extends Needs>(needs: N): Promise<Resolved<N>>;
  close(): Promise<void>;
}

export function wire(setup: Setup, basics: Basics): Wiring {
  const container = new Container();
  container.load(...[core(basics), onboarding(basics.startIn), ...FEATURES].map((feature) => feature(setup)));
  container.onDeactivation<HistoryStore>(HISTORY_STORE.id, (opened) => opened.close());
  return {
    async resolve<N extends Needs>(needs: N) {
      const entries = Object.entries(needs).map(async ([name, { id, many }]) => [
        name,
        await (many ? container.getAllAsync(id) : container.getAsync(id)),
      ]);
      return Object.fromEntries(await Promise.all(entries)) as Resolved<N>;
    },
    close: () => container.unbindAsync(HISTORY_STORE.id),
  };
}
