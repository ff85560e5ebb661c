import { MOST_ITEMS } from '../../../domain/chat-message.js';
import { clip, plainText } from '../../../domain/text.js';

export const MOST_SECTIONS = 12;
export const LONGEST_PHRASE = 200;
export const LONGEST_URL = 500;

/** One line. An unseen character breaks the words that Slack and Teams take for mentions. */
export function inert(text: string, length: number): string {
  const line = plainText(text).replace(/\s+/g, ' ');
  return clip(line.replace(/@(?=here|channel|everyone|group)|<(?=\/?at\b)/gi, '$&\u200b'), length);
}

/** Renders with ever fewer items to a section, until `fits` agrees or none is left. */
export function fitted<T>(render: (items: number) => T, fits: (rendered: T) => boolean): T {
  for (let items = MOST_ITEMS; ; items--) {
    const rendered = render(items);
    if (items === 0 || fits(rendered)) return rendered;
  }
}
