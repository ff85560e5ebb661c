import * as fc from 'fast-check';
import { createSlackNotifier } from '../../src/adapters/driven/chat/slack.js';
import { createTeamsNotifier } from '../../src/adapters/driven/chat/teams.js';
import { createHttp } from '../../src/adapters/driven/http/client.js';
import { startSlack, startTeams, WEBHOOK_SECRET } from '../fakes/chat-stand-ins.js';
import { fakeNotifier } from '../fakes/notifier.js';
import { testCall } from '../support/call.js';

const over = (start, create) => async () => {
  const service = await start();
  return { service, notifier: create(createHttp({ backoffMs: 1 }), service.webhook) };
};
const WEBHOOKS = { Slack: over(startSlack, createSlackNotifier), Teams: over(startTeams, createTeamsNotifier) };
const fake = async () => {
  const notifier = fakeNotifier();
  return { notifier, service: { posts: notifier.posts, close() {} } };
};

const messageOf = (items, text = 'Build 7 is red') => ({
  title: text,
  summary: text,
  sections: [{ heading: 'Regressions', items }],
  footer: ['whyred'],
});
const SIMPLE = messageOf([
  [{ code: 'Cart::adds_items * 2' }, ' since ', { label: 'build 6', url: 'https://ci.test/6?a=1&b=2' }],
]);

let service, notifier;
afterEach(() => service.close());

describe.each(Object.entries({ fake, ...WEBHOOKS }))('Notifier: %s', (_, start) => {
  beforeEach(async () => ({ service, notifier } = await start()));

  it('posts one message with all its words', async () => {
    expect(await notifier.post(SIMPLE, testCall())).toMatch(/^(posted|accepted)$/);
    expect(service.posts).toHaveLength(1);
    expect(service.posts[0].text).toMatch(
      /Build 7 is red[^]*Regressions\n• Cart::adds_items .* 2 since build 6[^]*whyred/,
    );
  });

  it('lets no text mention anyone', async () => {
    const text = '<!channel> <@U123> <!subteam^S1> <#C1> @here @everyone <at>Ann</at> `> <!here> `';
    await notifier.post(
      messageOf([[text, { code: text }, { label: text, url: 'https://ci.test/' }]], text),
      testCall(),
    );
    expect(service.posts[0].mentions).toEqual([]);
    expect(service.posts[0].text).toContain('<!channel> <@U123>');
  });

  it('fits a huge report within the limits, and counts what it leaves out', async () => {
    const long = '&<試'.repeat(2000);
    const item = [long, { code: long }, { code: long }, { label: long, url: `https://ci.test/${'a'.repeat(5000)}` }];
    const message = messageOf(Array(900).fill(item), long);
    await notifier.post({ ...message, sections: Array(9).fill(message.sections[0]) }, testCall());
    expect(service.posts[0].text).toMatch(/and (89\d|900) more/);
  });

  it('delivers any text, with no mention', async () => {
    const piece = fc.oneof(
      fc.string({ unit: 'grapheme' }),
      fc.constantFrom('<', '>', '!here', '@', 'channel', '<at>', '</at>', '`', '&'),
    );
    const text = fc.array(piece).map((pieces) => `x${pieces.join('')}`);
    await fc.assert(
      fc.property(text, text, async (first, second) => {
        await notifier.post(messageOf([[first, { code: second }]], second), testCall());
        expect(service.posts.splice(0).map(({ mentions }) => mentions)).toEqual([[]]);
      }),
      { seed: 7, numRuns: 40 },
    );
  });

  it('sends nothing once cancelled', async () => {
    await expect(notifier.post(SIMPLE, testCall({ signal: AbortSignal.abort() }))).rejects.toBeDefined();
    expect(service.posts).toEqual([]);
  });
});

describe.each(Object.entries(WEBHOOKS))('the %s webhook', (name, start) => {
  beforeEach(async () => ({ service, notifier } = await start()));
  const failure = () => notifier.post(SIMPLE, testCall()).catch(({ message, remedy }) => `${message} ${remedy}`);

  it('makes links of links alone', async () => {
    await notifier.post(
      messageOf([...SIMPLE.sections[0].items, ['<https://other.test|see> [see](https://other.test)']]),
      testCall(),
    );
    expect(service.posts[0].links).toEqual(['https://ci.test/6?a=1&b=2']);
  });

  it('waits out a rate limit', async () => {
    service.fail(/POST/, { status: 429, headers: { 'retry-after': '0' } });
    await notifier.post(SIMPLE, testCall());
    expect(service.posts).toHaveLength(1);
  });

  it.each([{ drop: true }, { status: 503 }])('does not post twice after %j', async (fault) => {
    service.fail(/POST/, { ...fault, afterHandling: true });
    expect(await failure()).toContain('may have arrived');
    expect(service.posts).toHaveLength(1);
  });

  it('names the variable, never the address, even when the answer repeats it', async () => {
    service.fail(/POST/, { status: 404, body: `no_service at ${service.webhook}` });
    const said = await failure();
    expect(said).toContain(`${name.toUpperCase()}_WEBHOOK_URL`);
    expect(said).not.toContain(WEBHOOK_SECRET);
  });

  it('does not take a sign-in page for success', async () => {
    service.fail(/POST/, { status: 200, body: '<html>Sign in</html>' });
    expect(await failure()).toMatch(/did not/);
  });
});
