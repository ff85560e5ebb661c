import type { ChatMessage } from '../domain/chat-message.js';
import { listToken } from './token.js';
import type { Work } from './work.js';

export const CHAT_SERVICES = ['slack', 'teams'] as const;
export type ChatService = (typeof CHAT_SERVICES)[number];

export interface Notifier {
  readonly service: ChatService;
  /**
   * Sends one message, never twice. What the service's limits leave no room for is counted in it rather than shown.
   * `accepted` means that the service has yet to post it.
   */
  post(message: ChatMessage, work: Work): Promise<'posted' | 'accepted'>;
}

/** One for each service whose webhook is set. */
export const NOTIFIERS = listToken<Notifier>('Notifier');
