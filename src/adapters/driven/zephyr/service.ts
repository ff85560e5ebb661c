import { WhyredError } from '../../../domain/errors.js';
import type { Service } from '../http/http.js';
import type { Environment } from '../http/transport.js';

const REGIONS = ['us', 'eu', 'au', 'de'];

function regionalAddress(given = 'us'): string {
  const region = given.trim().toLowerCase();
  if (!REGIONS.includes(region)) {
    throw new WhyredError(
      'config',
      'ZEPHYR_REGION names no region of Zephyr.',
      `Set it to one of ${REGIONS.join(', ')}.`,
    );
  }
  return `https://${region === 'us' ? '' : `${region}.`}api.zephyrscale.smartbear.com/v2`;
}

export function zephyrService(env: Environment): Service {
  const token = env.ZEPHYR_API_TOKEN?.trim().replace(/^Bearer /i, '');
  const address = env.ZEPHYR_BASE_URL?.trim().replace(/(?<=\.smartbear\.com)\/?$/, '/v2');
  return {
    name: 'Zephyr',
    baseUrl: address ?? regionalAddress(env.ZEPHYR_REGION),
    addressVariable: 'ZEPHYR_BASE_URL',
    headers: { authorization: `Bearer ${token}` },
    remedies: {
      401: `Set ZEPHYR_API_TOKEN to an unexpired Zephyr API key (not a Jira token), and ZEPHYR_REGION to the site's region (${REGIONS.join(', ')}).`,
      403: "Give the key's owner that permission in the project's Zephyr settings.",
      404: "Check the key or id, and that the key's owner can see the project.",
    },
  };
}
