import { HTTP } from '../../adapters/driven/http/http.js';
import { HEALTH_CHECKS } from '../../ports/health-check.js';
import { NOTIFIERS } from '../../ports/notifier.js';
import { feature } from '../feature.js';

export const chat = feature((provide, { env: { SLACK_WEBHOOK_URL: slack, TEAMS_WEBHOOK_URL: teams } }) => {
  provide(HEALTH_CHECKS, {}, () => async () => {
    const { checkWebhook } = await import('../../adapters/driven/chat/webhook.js');
    return [...(slack ? [checkWebhook('Slack', slack)] : []), ...(teams ? [checkWebhook('Teams', teams)] : [])];
  });
  if (slack) {
    provide(NOTIFIERS, { http: HTTP }, async ({ http }) => {
      const { createSlackNotifier } = await import('../../adapters/driven/chat/slack.js');
      return createSlackNotifier(http, slack);
    });
  }
  if (teams) {
    provide(NOTIFIERS, { http: HTTP }, async ({ http }) => {
      const { createTeamsNotifier } = await import('../../adapters/driven/chat/teams.js');
      return createTeamsNotifier(http, teams);
    });
  }
});
