import { HISTORY_READER } from '../../application/history/history-reader.js';
import { ANALYST } from '../../application/history/verdicts/analyst.js';
import { GIT } from '../../ports/git.js';
import { HISTORY_STORE } from '../../ports/history-store.js';
import { feature } from '../feature.js';

export const verdicts = feature((provide, { config }) => {
  provide(ANALYST, { reader: HISTORY_READER, store: HISTORY_STORE, git: GIT }, async (deps) => {
    const { createAnalyst } = await import('../../application/history/verdicts/create-analyst.js');
    return createAnalyst({ ...deps, defaultBranch: config.defaultBranch });
  });
});
