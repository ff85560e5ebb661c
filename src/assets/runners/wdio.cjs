// Wraps the project's WebdriverIO config. Tests are named as its JUnit reporter would name them, installed or not.
const { EventEmitter } = require('node:events');
const { dirname, resolve } = require('node:path');
const { fileURLToPath } = require('node:url');
const { emit, errorOf, inProject, selection } = require('./channel.cjs');

const screenshots = [];

function capabilitiesName(caps) {
  const parts = caps['appium:deviceName']
    ? [caps['appium:deviceName'], caps.platformName, caps['appium:platformVersion']]
    : [caps.browserName, caps.version ?? caps.browserVersion, caps.platform ?? caps.platformName];
  const word = (part) => String(part).replace(/^.*\//, '').replaceAll('.', '_').replace(/\s/g, '').toLowerCase();
  return [...parts, caps['appium:app']].filter(Boolean).map(word).join('.');
}

class Reporter extends EventEmitter {
  isSynchronised = true;

  constructor({ junit }) {
    super();
    const between = !junit
      ? /[\r\n]+/
      : junit.suiteNameFormat instanceof RegExp
        ? junit.suiteNameFormat
        : /[^a-zA-Z0-9@]+/;
    const suites = [];
    let [ended, startedAt, project, spec] = [0];

    const report = (test, status) => {
      const suite = suites.at(-1) ?? { title: '(root)' };
      const file = test.file ?? suite.file ?? spec;
      emit({
        attempt: {
          key: `${process.pid} ${ended}`,
          classname:
            junit?.classNameFormat?.({ packageName: project, suite }) ??
            (suite.fullTitle || suite.title).replace(/\s/g, '_'),
          name: test.title.split(between).filter(Boolean).join(' '),
          project,
          file: inProject(file.startsWith('file:') ? fileURLToPath(file) : file),
          status,
          durationMs: Date.now() - startedAt,
          error: errorOf(test.error ?? test.errors?.[0]),
          attachments: screenshots.splice(0).map((path) => ({ path })),
          selector: [...suites.map(({ title }) => title), test.title].join(' '),
        },
      });
    };
    const end = (status) => (test) => {
      report(test, status);
      emit({ ended: status });
      ended++;
    };
    this.on(
      'runner:start',
      ({ capabilities, specs }) => ([project, spec] = [capabilitiesName(capabilities), specs[0]]),
    );
    this.on('suite:start', (suite) => suites.push(suite));
    this.on('suite:end', () => suites.pop());
    this.on('test:start', () => (startedAt = Date.now()));
    this.on('test:retry', (test) => report(test, 'failed'));
    this.on('test:pass', end('passed'));
    this.on('test:fail', end('failed'));
    this.on('test:pending', end('skipped'));
    this.on('hook:end', ({ title, error }) => error && emit({ problem: `${title} failed`, error: errorOf(error) }));
    this.on(
      'runner:end',
      ({ error }) => error && emit({ problem: 'WebdriverIO could not start', error: errorOf(error) }),
    );
  }
}

const nameOf = (plugin) => [plugin].flat()[0];
const withHook = (hooks, hook) => [hooks ?? [], hook].flat();

function onAppium({ capabilities, services = [] }) {
  const { WHYRED_RUN_APPIUM, APPIUM_URL, APPIUM_CAPABILITIES } = process.env;
  if (!WHYRED_RUN_APPIUM) return {};
  const { hostname, port, pathname } = new URL(APPIUM_URL);
  const given = JSON.parse(APPIUM_CAPABILITIES);
  return {
    protocol: 'http',
    hostname,
    port: Number(port),
    path: pathname,
    capabilities: Object.keys(given).length > 0 ? [{ ...capabilities?.[0], ...given }] : capabilities,
    services: services.filter((service) => nameOf(service) !== 'appium'),
  };
}

exports.wrap = (loaded, path) => {
  const config = loaded.config ?? loaded.default?.config ?? loaded.default;
  const { reporters = [] } = config;
  const junit = reporters.find((reporter) => nameOf(reporter) === 'junit');
  const { pattern } = selection();
  const grep = pattern && { grep: new RegExp(pattern) };
  return {
    rootDir: dirname(path),
    ...config,
    ...onAppium(config),
    bail: 0,
    mochaOpts: { ...config.mochaOpts, bail: false, ...grep },
    jasmineOpts: { ...config.jasmineOpts, ...grep },
    reporters: [...reporters, [Reporter, { junit: junit && ([junit].flat()[1] ?? {}) }]],
    afterCommand: withHook(
      config.afterCommand,
      (name, [file]) => name === 'saveScreenshot' && screenshots.push(resolve(file)),
    ),
    onComplete: withHook(config.onComplete, () => emit({ finished: true })),
  };
};
