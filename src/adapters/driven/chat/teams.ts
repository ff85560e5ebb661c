import { firstItems, type ChatMessage, type Phrase } from '../../../domain/chat-message.js';
import { WhyredError } from '../../../domain/errors.js';
import type { Notifier } from '../../../ports/notifier.js';
import type { Http } from '../http/http.js';
import { fitted, inert, LONGEST_PHRASE, LONGEST_URL, MOST_SECTIONS } from './fitting.js';
import { webhook } from './webhook.js';

/** Teams allows 28 KB, but counts what it adds to a card itself. */
const MOST_BYTES = 19_000;

/** Text runs are the one part of a card that is not read as Markdown. */
function textRun(text: string, style: object = {}, length = LONGEST_PHRASE): object {
  // Cards also expand {{DATE(…)}} and {{TIME(…)}}.
  return { type: 'TextRun', text: inert(text, length).replaceAll('{{', '{\u200b{'), ...style };
}

function runOf(phrase: Phrase): object {
  if (typeof phrase === 'string') return textRun(phrase);
  if ('code' in phrase) return textRun(phrase.code, { fontType: 'Monospace' });
  const link = { color: 'Accent', selectAction: { type: 'Action.OpenUrl', url: phrase.url } };
  return textRun(phrase.label, phrase.url.length > LONGEST_URL ? {} : link);
}

const line = (inlines: readonly object[], layout: object = {}): object => ({
  type: 'RichTextBlock',
  inlines,
  ...layout,
});

function payloadOf({ title, summary, sections, footer }: ChatMessage): object {
  return fitted(
    (most) => {
      const body = [
        line([textRun(title, { size: 'Large', weight: 'Bolder' })]),
        line([textRun(summary, {}, 600)]),
        ...sections
          .slice(0, MOST_SECTIONS)
          .flatMap((section) => [
            line([textRun(section.heading, { weight: 'Bolder' })], { separator: true, spacing: 'Medium' }),
            ...firstItems(section, most).map((item) => line(['• ', ...item].map(runOf), { spacing: 'Small' })),
          ]),
        line(footer.map(runOf), { separator: true, spacing: 'Medium' }),
      ];
      const content = { type: 'AdaptiveCard', version: '1.4', msteams: { width: 'Full' }, body };
      return {
        type: 'message',
        attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content }],
      };
    },
    (payload) => Buffer.byteLength(JSON.stringify(payload)) <= MOST_BYTES,
  );
}

export function createTeamsNotifier(http: Http, url: string): Notifier {
  const renew = 'Copy the address of a Teams workflow that posts webhook alerts into TEAMS_WEBHOOK_URL, whole.';
  const send = webhook(http, 'Teams', url, { 400: renew, 401: renew, 403: renew, 404: renew, 410: renew });
  return {
    service: 'teams',
    async post(message, work) {
      const { status, text } = await send(payloadOf(message), work);
      // A workflow answers 202, or 200 with no body; a connector answers "1". Any other 200 is an error page.
      if (status === 202 || /^1?$/.test(text.trim())) return 'accepted';
      throw new WhyredError('upstream', 'Teams did not accept the message: the answer was not a workflow’s.', renew);
    },
  };
}
