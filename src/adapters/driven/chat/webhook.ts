import { messageOf, WhyredError } from '../../../domain/errors.js';
import type { Finding } from '../../../ports/health-check.js';
import type { Work } from '../../../ports/work.js';
import { baseOf } from '../http/address.js';
import { replyWasLost, type Http, type Reply, type Service } from '../http/http.js';

type Name = 'Slack' | 'Teams';

function serviceOf(name: Name, url: string): Service {
  return { name, baseUrl: url, addressVariable: `${name.toUpperCase()}_WEBHOOK_URL`, secretAddress: true };
}

/** Only the address's form can be checked: the one request that a webhook takes is a post. */
export function checkWebhook(name: Name, url: string): Finding {
  const subject = `${name} webhook`;
  try {
    if (!baseOf(serviceOf(name, url)).hostname.endsWith('.webhook.office.com')) {
      return { subject, status: 'ok', detail: 'set; nothing was sent to test it' };
    }
    const remedy = 'Make a Teams workflow that posts webhook alerts, and use its address.';
    return { subject, status: 'warning', detail: 'an Office 365 connector, which Microsoft has retired', remedy };
  } catch (error) {
    return { subject, status: 'error', detail: messageOf(error), remedy: (error as WhyredError).remedy };
  }
}

export function webhook(
  http: Http,
  name: Name,
  url: string,
  remedies: Service['remedies'],
): (json: unknown, work: Work) => Promise<Reply> {
  const client = http.connect({ ...serviceOf(name, url), remedies });
  return async (json, { signal, progress }) => {
    try {
      return await client.request({ method: 'POST', json, signal, progress });
    } catch (error) {
      if (!replyWasLost(error)) throw error;
      // A webhook cannot be asked what it received, so only a person can tell.
      const { kind, message } = error as WhyredError;
      throw new WhyredError(kind, message, 'The message may have arrived: look in the channel before posting again.');
    }
  };
}
