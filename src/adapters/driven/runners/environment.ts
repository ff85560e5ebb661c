import { delimiter, dirname, join } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

const OWN_CREDENTIAL =
  /^(?:JIRA_(?:EMAIL|\w*TOKEN|PAT)|(?:GITLAB|GITHUB|GH|ZEPHYR_API)_TOKEN|(?:SLACK|TEAMS)_WEBHOOK_URL|WHYRED_DATABASE_URL)$/i;
/** Set when whyred itself runs under a test runner. node:test would skip every file. */
const OUTER_RUNNER = /^(?:NODE_TEST_CONTEXT|(?:JEST|MOCHA)_WORKER_ID|PW_TEST_REPORTER|WHYRED_RUN_\w+)$/;

/** What suites inherit: everything but whyred's credentials, unless WHYRED_PASS_ENV names them. */
export function inherited(env: Environment): Environment {
  const passed = new Set(env.WHYRED_PASS_ENV?.toUpperCase().split(/[\s,;]+/));
  const withheld = (name: string): boolean => OWN_CREDENTIAL.test(name) || OUTER_RUNNER.test(name);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !withheld(name) || passed.has(name.toUpperCase())));
}

/** A folder and those above it, nearest first. */
export function upwards(dir: string): string[] {
  return dirname(dir) === dir ? [dir] : [dir, ...upwards(dirname(dir))];
}

/** Puts the project's own programs on the path, as a package manager does for a script. */
export function withLocalPrograms(env: Environment, dirs: readonly string[], first?: string): Environment {
  const key = Object.keys(env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';
  const local = new Set(dirs.flatMap(upwards).map((dir) => join(dir, 'node_modules', '.bin')));
  // Editors start servers with a short path that may lack Node itself.
  return { ...env, [key]: [first, ...local, env[key], dirname(process.execPath)].filter(Boolean).join(delimiter) };
}
