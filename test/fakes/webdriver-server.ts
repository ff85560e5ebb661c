import { startStandIn } from './stand-in.js';

const value = (value) => () => ({ json: { value } });

/** Just enough of WebDriver for a client to open a session and take a screenshot. */
export function startWebDriver() {
  const capabilities = { browserName: 'chrome', browserVersion: '120.0.1', platformName: 'linux' };
  return startStandIn({
    routes: {
      'POST /session': value({ sessionId: 'one', capabilities }),
      'GET /session/{id}/window': value('main'),
      'GET /session/{id}/screenshot': value(btoa('png')),
      'DELETE /session/{id}': value(null),
    },
  });
}
