import { startStandIn } from './stand-in.js';

export const WEBHOOK_SECRET = 'Zq81mVtk20PwLx7RbN4cHs9e';

function slackFault({ text, blocks }) {
  if (!text) return 'no_text';
  if (blocks.length > 50) return 'invalid_blocks';
  const fits = (block) =>
    (block.elements ?? [block.text]).every(
      (object) =>
        object.text.length > 0 &&
        object.text.length <= (block.type === 'header' ? 150 : 3000) &&
        (block.type !== 'header' || object.type === 'plain_text'),
    );
  return blocks.every(fits) ? undefined : 'invalid_blocks';
}

function slackPost({ text, blocks }) {
  const objects = blocks.flatMap((block) => block.elements ?? [block.text]);
  const parsed = [{ text }, ...objects.filter(({ type }) => type === 'mrkdwn')];
  const shown = ({ type, text }) =>
    type === 'mrkdwn'
      ? text
          .replace(/<[^|>]+\|([^>]+)>/g, '$1')
          .replace(/[*`]/g, '')
          .replace(/&(lt|gt|amp);/g, (_, name) => ({ lt: '<', gt: '>', amp: '&' })[name])
      : text;
  return {
    text: objects.map(shown).join('\n'),
    links: parsed.flatMap(({ text }) =>
      [...text.matchAll(/<(\w+:[^|>]+)/g)].map(([, url]) => url.replaceAll('&amp;', '&')),
    ),
    mentions: parsed.flatMap(({ text, verbatim }) => [
      ...(text.match(/<[!@#][^>]*>/g) ?? []),
      ...(verbatim ? [] : (text.match(/@(here|channel|everyone)\b/g) ?? [])),
    ]),
  };
}

async function startWebhook(path: string, query: string, handle) {
  const posts = [];
  const standIn = await startStandIn({ routes: { [`POST ${path}`]: (request) => handle(request, posts) } });
  return Object.assign(standIn, { posts, webhook: `${standIn.url}${path}${query}` });
}

/** An incoming webhook. Each of `posts` has the text that readers see, its links, and whom it would notify. */
export function startSlack() {
  return startWebhook(`/services/T01/B01/${WEBHOOK_SECRET}`, '', ({ body }, posts) => {
    const fault = slackFault(body);
    if (fault) return { status: 400, body: fault };
    posts.push(slackPost(body));
    return { body: 'ok' };
  });
}

/** A workflow's trigger. Like the real one it answers 202 to anything, then drops a card that is malformed or too big. */
export function startTeams() {
  const query = `?api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sig=${WEBHOOK_SECRET}`;
  return startWebhook('/workflows/1a2b/triggers/manual/paths/invoke', query, (request, posts) => {
    if (request.search !== query) return { status: 401, json: { error: { message: 'The signature is not valid.' } } };
    const [{ contentType, content }] = request.body.attachments;
    const isCard = contentType === 'application/vnd.microsoft.card.adaptive' && content.type === 'AdaptiveCard';
    // Any other element would be read as Markdown.
    const isPlain = content.body.every(({ type }) => type === 'RichTextBlock');
    if (request.body.type === 'message' && isCard && isPlain && Buffer.byteLength(request.text) < 20_000) {
      const text = content.body.map(({ inlines }) => inlines.map((run) => run.text).join('')).join('\n');
      const links = content.body.flatMap(({ inlines }) => inlines.flatMap((run) => run.selectAction?.url ?? []));
      posts.push({
        text,
        links,
        mentions: [...(text.match(/<at>.*?<\/at>/g) ?? []), ...(content.msteams.entities ?? [])],
      });
    }
    return { status: 202 };
  });
}
