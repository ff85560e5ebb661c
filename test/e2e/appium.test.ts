import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../src/adapters/driven/processes/free-port.js';
import { RUNNER_MODULES } from '../support/browser.js';
import { describeWith } from '../support/needs.js';
import {
  hasMaven,
  hasPackage,
  hasPytest,
  isAlive,
  mavenCommand,
  pidIn,
  pom,
  PYTHON,
  withPackages,
} from '../support/runners.js';
import { scratch } from '../support/scratch.js';
import { cleanEnv, cli } from '../support/whyred.js';

const APPIUM = join(RUNNER_MODULES, '.bin/appium');

/** The Chromium driver ends processes by name when a session starts, so it gets a pkill that does nothing. */
function serverEnv() {
  const bin = scratch({ pkill: '#!/bin/sh\n' });
  chmodSync(join(bin, 'pkill'), 0o755);
  return { PATH: `${bin}:${process.env.PATH}`, APPIUM_HOME: join(RUNNER_MODULES, '..') };
}

const capabilities = async () => ({
  platformName: 'linux',
  browserName: 'chrome',
  'appium:automationName': 'Chromium',
  'appium:executable': '/usr/bin/chromedriver',
  'appium:autodownloadEnabled': false,
  'appium:chromedriverPort': await freePort(),
  'wdio:enforceWebDriverClassic': true,
  'goog:chromeOptions': {
    binary: '/usr/bin/chromium',
    args: ['--headless=new', '--no-sandbox', '--disable-dev-shm-usage', '--disable-background-networking'],
  },
});

async function project(suite, files, appium = {}) {
  const config = { name: 'app', env: serverEnv(), ...suite, appium: { capabilities: await capabilities(), ...appium } };
  return withPackages({ 'whyred.config.json': { suites: [config] }, ...files });
}

/** A client that opens a session and never closes it. `process` is its browser's. */
const pytestClient = (tests) => ({
  'test_app.py': `import json, os, pathlib, signal, time, urllib.request, urllib.error, pytest
def call(path, body=None):
    request = urllib.request.Request(os.environ["APPIUM_URL"] + path, None if body is None else json.dumps(body).encode(), {"content-type": "application/json"})
    try: return json.load(urllib.request.urlopen(request))["value"]
    except urllib.error.HTTPError as error: raise RuntimeError(json.load(error)["value"]["message"])
@pytest.fixture(scope="module")
def session():
    opened = call("/session", {"capabilities": {}})
    pathlib.Path("browser.pid").write_text(str(opened["capabilities"]["goog:processID"]))
    return "/session/" + opened["sessionId"]
def test_opens(session): assert call(session + "/title") == ""
${tests}`,
});
const PYTEST = { runner: 'pytest', command: `${PYTHON} -m pytest` };

async function hasEnded(pid) {
  for (let tries = 0; tries < 100 && isAlive(pid); tries++) await sleep(50);
  return !isAlive(pid);
}

const present = hasPackage('appium') && hasPytest && hasMaven && existsSync('/usr/bin/chromedriver');

describeWith('Appium, chromedriver, pytest and Maven', present)('Appium', () => {
  it('is started for a WebdriverIO client, and stopped afterwards', async () => {
    const dir = await project(
      { command: 'wdio run wdio.conf.js' },
      {
        'wdio.conf.js': `exports.config = { specs: ['app.spec.js'], capabilities: [{}], logLevel: 'error', framework: 'mocha' };`,
        'app.spec.js': `describe('cart', () => {
          before(async () => {
            require('fs').writeFileSync('browser.pid', String(browser.capabilities['goog:processID']));
            await browser.url('data:text/html,<h1>Cart</h1>');
          });
          it('shows its title', async () => require('assert').equal(await $('h1').getText(), 'Cart'));
          it('shows a total', async () => require('assert').ok(await $('output').isExisting(), 'no total'));
        });`,
      },
    );
    const { json } = await cli(dir, ['run', '--json']);
    expect(json).toMatchObject({ outcome: 'failed', totals: { passed: 1 }, failures: [{ message: 'no total' }] });
    expect(await hasEnded(await pidIn(join(dir, 'browser.pid')))).toBe(true);
  });

  it('says so when it does not start', async () => {
    const { json } = await cli(await project(PYTEST, pytestClient(''), { command: 'false' }), ['run', '--json']);
    expect([json.outcome, json.summary]).toEqual(['crashed', expect.stringContaining('did not start')]);
  });

  describe('already running', () => {
    let server, url;
    const isUp = () =>
      fetch(`${url}/status`).then(
        ({ ok }) => ok,
        () => false,
      );
    beforeAll(async () => {
      const port = await freePort();
      url = `http://127.0.0.1:${port}`;
      server = spawn(APPIUM, ['--address', '127.0.0.1', '--port', String(port)], {
        env: cleanEnv(serverEnv()),
        stdio: 'ignore',
      });
      while (!(await isUp()) && server.exitCode === null) await sleep(200);
    });
    afterAll(() => (server.kill(), once(server, 'exit')));

    it('keeps running, without the session that a cancelled client left', async () => {
      const tests =
        'def test_hangs(session):\n    pathlib.Path("client.pid").write_text(str(os.getpid())); time.sleep(100)';
      const dir = await project(PYTEST, pytestClient(tests), { url });
      const running = cli(dir, ['run', '--json']);
      await pidIn(join(dir, 'client.pid'));
      running.child.kill('SIGINT');
      await running;
      expect(await hasEnded(await pidIn(join(dir, 'browser.pid')))).toBe(true);
      expect(await isUp()).toBe(true);
    });

    it('blames no test for a lost device, and still shows a real failure', async () => {
      const tests = `def test_total(session): assert False, "wrong total"
def test_pays(session):
    os.kill(int(pathlib.Path("browser.pid").read_text()), signal.SIGKILL); time.sleep(1)
    call(session + "/title")`;
      const { json } = await cli(await project(PYTEST, pytestClient(tests), { url }), ['run', '--json']);
      expect(json).toMatchObject({ outcome: 'crashed', totals: { passed: 1, failed: 1, skipped: 1 } });
      expect([json.problems[0].message, json.failures[0].id]).toEqual([
        expect.stringContaining('was lost'),
        'test_app::test_total',
      ]);
    });

    it('serves a Maven client', async () => {
      const source = `import java.net.URI; import java.net.http.*; import java.nio.file.*;
        public class AppTest {
          @org.junit.jupiter.api.Test public void opens() throws Exception {
            var request = HttpRequest.newBuilder(URI.create(System.getenv("APPIUM_URL") + "/session"))
              .header("content-type", "application/json").POST(HttpRequest.BodyPublishers.ofString("{}")).build();
            HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofFile(Path.of("session.json")));
          }
        }`;
      const files = {
        'pom.xml': pom('org.junit.jupiter', 'junit-jupiter', 'debian'),
        'src/test/java/AppTest.java': source,
      };
      const dir = await project({ runner: 'maven', command: mavenCommand() }, files, { url });
      expect((await cli(dir, ['run', '--json'])).json.outcome).toBe('passed');
      const { capabilities } = JSON.parse(readFileSync(join(dir, 'session.json'), 'utf8')).value;
      expect(await hasEnded(capabilities['goog:processID'])).toBe(true);
    });
  });
});
