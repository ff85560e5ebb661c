import { firstItems, type ChatMessage, type Phrase } from '../../../domain/chat-message.js';
import { WhyredError } from '../../../domain/errors.js';
import type { Notifier } from '../../../ports/notifier.js';
import type { Http } from '../http/http.js';
import { fitted, inert, LONGEST_PHRASE, LONGEST_URL, MOST_SECTIONS } from './fitting.js';
import { webhook } from './webhook.js';

const LONGEST = { header: 150, text: 3000 };
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
const WIDEST_ENTITY = 5;

const escaped = (text: string): string => text.replace(/[&<>]/g, (character) => ENTITIES[character]!);

/** Slack has no escape for its markup characters, so look-alikes stand in where one could open a span. */
function words(text: string, length = LONGEST_PHRASE): string {
  const plain = inert(text, length).replaceAll('`', 'ˋ').replaceAll('*', '∗');
  return escaped(plain.replace(/(?<![\p{L}\p{N}])[_~]/gu, (mark) => (mark === '_' ? 'ˍ' : '∼')));
}

function markup(phrase: Phrase): string {
  if (typeof phrase === 'string') return words(phrase);
  if ('code' in phrase) return `\`${escaped(inert(phrase.code, LONGEST_PHRASE).replaceAll('`', 'ˋ'))}\``;
  const url = escaped(phrase.url).replaceAll('|', '%7C');
  return url.length > LONGEST_URL ? words(phrase.label) : `<${url}|${words(phrase.label)}>`;
}

/** `verbatim` keeps Slack from finding mentions and links of its own in the text. */
const textOf = (text: string): object => ({ type: 'mrkdwn', text, verbatim: true });

function payloadOf({ title, summary, sections, footer }: ChatMessage): object {
  const lists = sections.slice(0, MOST_SECTIONS).map((section) =>
    fitted(
      (most) =>
        [
          `*${words(section.heading)}*`,
          ...firstItems(section, most).map((item) => `• ${item.map(markup).join('')}`),
        ].join('\n'),
      (text) => text.length <= LONGEST.text,
    ),
  );
  // A header is plain text and takes no entities, so angle brackets give way to look-alikes.
  const header = inert(title, LONGEST.header).replaceAll('<', '‹').replaceAll('>', '›');
  const lead = words(summary, LONGEST.text / WIDEST_ENTITY);
  return {
    text: `${words(title)}. ${lead}`,
    blocks: [
      { type: 'header', text: { type: 'plain_text', text: header, emoji: false } },
      ...[lead, ...lists].map((text) => ({ type: 'section', text: textOf(text) })),
      { type: 'context', elements: [textOf(footer.map(markup).join(''))] },
    ],
    unfurl_links: false,
    unfurl_media: false,
  };
}

export function createSlackNotifier(http: Http, url: string): Notifier {
  const renew = 'The webhook was removed or its channel archived. Make a new one and set SLACK_WEBHOOK_URL.';
  const send = webhook(http, 'Slack', url, { 403: renew, 404: renew, 410: renew });
  return {
    service: 'slack',
    async post(message, work) {
      const { text } = await send(payloadOf(message), work);
      if (text.trim() === 'ok') return 'posted';
      const remedy = 'Check that SLACK_WEBHOOK_URL is an incoming webhook, and that no proxy answers in its place.';
      throw new WhyredError('upstream', 'Slack did not answer "ok", so the message was probably not posted.', remedy);
    },
  };
}
