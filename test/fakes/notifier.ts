import { messageText } from '../../src/domain/chat-message.js';

/** `posts` holds what a reader of the channel would see. */
export function fakeNotifier(service = 'slack') {
  const notifier = {
    service,
    posts: [],
    fault: undefined,
    async post(message, { signal }) {
      signal.throwIfAborted();
      if (notifier.fault) throw notifier.fault;
      notifier.posts.push({ text: messageText(message), mentions: [] });
      return 'posted';
    },
  };
  return notifier;
}
