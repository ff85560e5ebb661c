import { HTTP } from '../../adapters/driven/http/http.js';
import { PUBLISH_SETTINGS } from '../../application/zephyr/publication.js';
import { someOf } from '../../domain/text.js';
import { HEALTH_CHECKS } from '../../ports/health-check.js';
import { TEST_MANAGEMENT } from '../../ports/test-management.js';
import { feature } from '../feature.js';

export const zephyr = feature((provide, { config, env }) => {
  provide(PUBLISH_SETTINGS, {}, () => config.zephyr ?? {});

  provide(TEST_MANAGEMENT, { http: HTTP }, async ({ http }) => {
    const { createZephyrCloud } = await import('../../adapters/driven/zephyr/zephyr-cloud.js');
    return createZephyrCloud(http, env);
  });

  if (env.ZEPHYR_API_TOKEN === undefined) return;
  provide(HEALTH_CHECKS, { zephyr: TEST_MANAGEMENT }, ({ zephyr }) => async (signal) => {
    const { values } = await zephyr.open({ signal, progress() {}, note() {} }).projects();
    const keys = values.filter(({ enabled }) => enabled).map(({ key }) => key);
    if (keys.length > 0) return [{ subject: 'zephyr', status: 'ok', detail: `The API key sees ${someOf(keys)}.` }];
    const remedy = "Turn Zephyr on in a project, and let the key's owner browse it.";
    return [{ subject: 'zephyr', status: 'warning', detail: 'The API key sees no project.', remedy }];
  });
});
