import { randomUUID } from 'node:crypto';
import { assembleRun } from '../../../domain/assemble-run.js';
import { problemsOfEnding, succeeded } from '../../../domain/ending.js';
import { WhyredError } from '../../../domain/errors.js';
import type { RunRecord, TestRun } from '../../../domain/run.js';
import { createMask, looksSecret, type Mask } from '../../../domain/secrets.js';
import { DEFAULT_TIMEOUT_SECONDS, type Profile, type Suite } from '../../../domain/suite.js';
import type { TestResult } from '../../../domain/test-case.js';
import { plainText, someOf, tail } from '../../../domain/text.js';
import type { CodeState, Git } from '../../../ports/git.js';
import type { HistoryStore } from '../../../ports/history-store.js';
import type { CommandResult, RunRequest, SuiteRunner, TestSelection } from '../../../ports/suite-runner.js';
import { token } from '../../../ports/token.js';
import type { Work } from '../../../ports/work.js';
import type { Workspace } from '../../../ports/workspace.js';
import type { Intake } from '../../history/intake/intake.js';

export const LONGEST_OUTPUT = 100_000;
export const NO_SUITES_REMEDY =
  'Add one to "suites" in whyred.config.json, with its "name", "command" and "junitReport".';

export interface RunOptions extends TestSelection, Pick<Profile, 'env' | 'args'> {
  readonly profile?: string;
  readonly timeoutSeconds?: number;
  /** The suite's folder in another checkout, such as a git worktree. */
  readonly cwd?: string;
  /** Default true. */
  readonly save?: boolean;
  /** Makes the run a rerun of the run with this id. */
  readonly rerunOf?: string;
}

/** `command` and `output` are masked, and `output` is bounded. */
export interface SuiteRun extends CommandResult {
  readonly record: RunRecord;
  /** The run as stored, unless `save` was false. */
  readonly saved?: TestRun;
  /** The tests that really ran, by id. One that was asked for and is not here was skipped or not found. */
  readonly executed: ReadonlyMap<string, TestResult>;
}

export interface SuiteService {
  /** The configured suites, else the detected ones. With an absolute `projectPath`, those in that folder. */
  list(projectPath?: string): Promise<readonly Suite[]>;
  /** The named suite, or the only one. Anything else is an error that lists the suites. */
  select(name?: string, projectPath?: string): Promise<Suite>;
  /** Failures, crashes, time-outs and cancellation are outcomes of the run, not errors. */
  run(suite: Suite, options: RunOptions, work: Work): Promise<SuiteRun>;
  /** The code that a run would now be recorded on. */
  codeState(suite: Suite): Promise<CodeState | undefined>;
  /** Runs the suite's set-up command. Undefined when it has none. */
  setUp(suite: Suite, options: RunOptions, work: Work): Promise<(CommandResult & { readonly ok: boolean }) | undefined>;
  /** A shell line that runs the test from the workspace. Undefined when whyred does not know how to run its suite. */
  reproduce(run: Pick<TestRun, 'suite' | 'profile'>, test: TestResult): Promise<string | undefined>;
}

export const SUITE_SERVICE = token<SuiteService>('SuiteService');

interface Dependencies {
  readonly configured: readonly Suite[];
  readonly runner: SuiteRunner;
  readonly store: HistoryStore;
  readonly intake: Intake;
  readonly git: Git;
  readonly workspace: Workspace;
  readonly mask: Mask;
}

export function createSuiteService(deps: Dependencies): SuiteService {
  const { configured, runner, store, intake, git, workspace } = deps;

  const list = async (): Promise<readonly Suite[]> => configured;

  async function select(name?: string): Promise<Suite> {
    const suites = await list();
    const suite =
      name === undefined ? (suites.length === 1 ? suites[0] : undefined) : suites.find((s) => s.name === name);
    if (suite) return suite;
    throw new WhyredError(
      'input',
      name ? `There is no suite "${name}".` : 'Name a suite.',
      `Suites: ${someOf(
        suites.map((s) => s.name),
        30,
      )}.`,
    );
  }

  function prepare(suite: Suite, options: RunOptions): { request: RunRequest; mask: Mask } {
    if (suite.fault) throw suite.fault;
    const { filter, tests, filesOf, cwd = suite.cwd } = options;
    const profile = profileOf(suite, options.profile);
    const env = { ...profile.env, ...options.env };
    const args = [...(profile.args ?? []), ...(options.args ?? [])];
    const timeoutMs = 1000 * (options.timeoutSeconds ?? suite.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS);
    const secrets = Object.entries({ ...suite.env, ...env }).filter(([name]) => looksSecret(name));
    const maskOwn = createMask(secrets.map(([, value]) => value));
    return {
      request: { filter, tests, filesOf, cwd, env, args, timeoutMs, capabilities: profile.capabilities },
      mask: secrets.length > 0 ? (text) => maskOwn(deps.mask(text)) : deps.mask,
    };
  }

  async function run(suite: Suite, options: RunOptions, work: Work): Promise<SuiteRun> {
    const { request, mask } = prepare(suite, options);
    const { filter, tests, filesOf, profile, rerunOf, save = true } = options;
    const locations = runner.reportLocations(suite, request.cwd);
    const partial = filter !== undefined || tests || filesOf || options.args?.length;
    return runner.inTurn(suite, request.cwd, work, () =>
      intake.withOwnReports(locations, async () => {
        work.progress({ message: `Running ${suite.name}` });
        const code = await git.state(request.cwd, locations);
        const startedAt = Date.now();
        const execution = await runner.run(suite, request, work);
        const record = assembleRun(
          {
            ...code,
            key: `runner:${randomUUID()}`,
            suite: suite.name,
            source: 'runner',
            scope: rerunOf ? 'rerun' : partial ? 'filtered' : 'full',
            environment: profile,
            filter: filter && mask(filter),
            profile,
            rerunOf,
            startedAt,
            durationMs: execution.durationMs,
            problems: problemsOfEnding(execution.ending, execution.reports, execution.missing),
          },
          execution.reports,
          mask,
        );
        const saved = save ? (await store.saveRun(record.run.key, () => record)).run : undefined;
        const ran = record.results.filter(({ status }) => status !== 'skipped');
        return { ...shown(execution, mask), record, saved, executed: new Map(ran.map((test) => [test.id, test])) };
      }),
    );
  }

  return {
    list,
    select,
    run,
    codeState: (suite) => git.state(suite.cwd, runner.reportLocations(suite, suite.cwd)),
    async setUp(suite, options, work) {
      if (suite.setup === undefined) return undefined;
      const { request, mask } = prepare(suite, options);
      const result = await runner.runCommand(suite, suite.setup, request, work);
      return { ...shown(result, mask), ok: succeeded(result.ending) };
    },
    async reproduce({ suite: name, profile }, test) {
      const suite = (await list()).find((suite) => suite.name === name);
      if (!suite || suite.fault) return undefined;
      const line = await runner.commandLine(suite, test, suite.profiles?.[profile ?? '']);
      return deps.mask(suite.cwd === workspace.root ? line : `cd ${workspace.display(suite.cwd)} && ${line}`);
    },
  };
}

function profileOf({ name, profiles = {} }: Suite, profile?: string): Profile {
  if (profile === undefined) return {};
  if (Object.hasOwn(profiles, profile)) return profiles[profile]!;
  const known = Object.keys(profiles);
  const remedy =
    known.length > 0 ? `Its profiles: ${someOf(known, 30)}.` : 'Add it under the suite\'s "profiles" in the config.';
  throw new WhyredError('input', `Suite "${name}" has no profile "${profile}".`, remedy);
}

function shown({ command, ending, durationMs, output }: CommandResult, mask: Mask): CommandResult {
  // Masking sees more than is kept, so that the cut never leaves half a secret unrecognised.
  const masked = mask(plainText(tail(output, LONGEST_OUTPUT + 10_000)));
  return { command: mask(command), ending, durationMs, output: tail(masked, LONGEST_OUTPUT) };
}
