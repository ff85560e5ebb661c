import * as z from 'zod';
import { messageText, type ChatMessage } from '../../domain/chat-message.js';
import { messageOf, WhyredError } from '../../domain/errors.js';
import { CHAT_SERVICES, NOTIFIERS, type ChatService, type Notifier } from '../../ports/notifier.js';
import type { Work } from '../../ports/work.js';
import { common } from '../arguments.js';
import { code } from '../doc.js';
import { conclusionOf, STANDING_TONES } from '../history/reports/conclusion.js';
import { REPORTER } from '../history/reports/reporter.js';
import { defineOperation } from '../operation.js';

const NAMES: Readonly<Record<ChatService, string>> = { slack: 'Slack', teams: 'Teams' };

interface Delivery {
  readonly service: ChatService;
  readonly state: 'posted' | 'accepted';
}

function deliveryText({ service, state }: Delivery): string {
  return state === 'posted' ? `Posted to ${NAMES[service]}.` : `${NAMES[service]} accepted it for posting.`;
}

/** One service's fault does not keep the message from the other, and its error says where the message did go. */
async function deliver(notifiers: readonly Notifier[], message: ChatMessage, work: Work): Promise<Delivery[]> {
  const results = await Promise.allSettled(
    notifiers.map(async (notifier) => ({ service: notifier.service, state: await notifier.post(message, work) })),
  );
  const deliveries = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  const errors = results.flatMap((result) => (result.status === 'rejected' ? (result.reason as WhyredError) : []));
  if (errors.length === 0) return deliveries;
  if (notifiers.length === 1) throw errors[0]!;
  const remedies = [
    ...errors.map(({ remedy }) => remedy),
    deliveries.length > 0 && 'Use "to" to post to one service alone.',
  ];
  const said = [...deliveries.map(deliveryText), ...errors.map(messageOf)];
  throw new WhyredError('upstream', said.join(' '), remedies.filter(Boolean).join(' '));
}

export const postReport = defineOperation({
  tool: 'post_report',
  command: 'post',
  toolset: 'chat',
  title: 'Post to chat',
  description: 'Posts the triage of the latest run, or the health report, to Slack or Teams. Each call posts anew.',
  effect: 'send',
  input: () =>
    z.strictObject({
      report: z.enum(['triage', 'health']).default('triage').describe('Which report'),
      to: z.enum(CHAT_SERVICES).optional().describe('Default: each service whose webhook is set'),
      suite: common.suite,
      branch: common.branch,
      last_n: common.last_n,
      preview: z.boolean().optional().describe('Show the message and send nothing'),
      link: z
        .url({ protocol: /^https?$/ })
        .optional()
        .describe('Where the dashboard is published, to link to it'),
    }),
  positionals: ['report'],
  cliOnly: ['link'],
  example: 'post health --to slack',
  needs: { reporter: REPORTER, notifiers: NOTIFIERS },
  async run({ report: kind, to, preview, link, ...selection }, { reporter, notifiers }, call) {
    const chosen = notifiers.filter(({ service }) => to === undefined || service === to);
    if (chosen.length === 0) {
      const variables = (to ? [to] : CHAT_SERVICES).map((service) => `${service.toUpperCase()}_WEBHOOK_URL`);
      throw new WhyredError(
        'config',
        `No ${to ? NAMES[to] : 'chat'} webhook is set.`,
        `Set ${variables.join(' or ')}.`,
      );
    }
    const { composeMessage } = await import('./compose-message.js');
    const { report } = await reporter.report(selection, call);
    const message = composeMessage(report, kind, link);
    const deliveries = preview ? [] : await deliver(chosen, message, call);
    const { summary, standing } = conclusionOf(report);
    return {
      summary: [...(preview ? ['Nothing was sent.'] : deliveries.map(deliveryText)), summary].join(' '),
      standing,
      deliveries,
      preview: preview ? messageText(message) : undefined,
    };
  },
  render: ({ preview }) => [preview && code(preview)],
  tone: ({ standing }) => STANDING_TONES[standing],
});
