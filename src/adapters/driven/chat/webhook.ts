import { WhyredError } from '../../../domain/errors.js';
import type { Work } from '../../../ports/work.js';
import { replyWasLost, type Http, type Reply, type Service } from '../http/http.js';

export function webhook(http: Http, service: Service): (json: unknown, work: Work) => Promise<Reply> {
  const client = http.connect({ ...service, secretAddress: true });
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
