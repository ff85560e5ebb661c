import { HTTP } from '../../adapters/driven/http/http.js';
import { LOGGER } from '../../ports/logger.js';
import { MASK } from '../../ports/workspace.js';
import { feature } from '../feature.js';

export const http = feature((provide, { env }) => {
  provide(HTTP, { mask: MASK, logger: LOGGER }, async (deps) => {
    const { createHttp } = await import('../../adapters/driven/http/client.js');
    const seconds = Number(env.WHYRED_HTTP_TIMEOUT_SECONDS);
    return createHttp({ ...deps, env, timeoutMs: seconds > 0 ? Math.ceil(seconds * 1000) : undefined });
  });
});
