import { randomUUID } from 'node:crypto';
import { succeeded } from '../../../domain/ending.js';
import { WhyredError } from '../../../domain/errors.js';
import { numberedAsIn } from '../../../domain/namesakes.js';
import type { RunRecord, TestRun } from '../../../domain/run.js';
import { createMask, looksSecret, type Mask } from '../../../domain/secrets.js';
import { DEFAULT_TIMEOUT_SECONDS, type Profile, type Suite } from '../../../domain/suite.js';
import type { TestResult } from '../../../domain/test-case.js';
import { plainText, someOf, tail } from '../../../domain/text.js';
import type { CoverageReader } from '../../../ports/coverage-reader.js';
import type { CodeState, Git } from '../../../ports/git.js';
import type { HistoryStore } from '../../../ports/history-store.js';
import type { CommandResult, RunRequest, SuiteRunner, TestSelection } from '../../../ports/suite-runner.js';
import { token } from '../../../ports/token.js';
import type { Work } from '../../../ports/work.js';
import type { Intake } from '../../history/intake/intake.js';
import { recordOf } from './record-run.js';
import type { SuiteFinder } from './suite-finder.js';

export const LONGEST_OUTPUT = 100_000;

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

export interface SuiteService extends SuiteFinder {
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
  readonly finder: SuiteFinder;
  readonly coverage: CoverageReader;
  readonly runner: SuiteRunner;
  readonly store: HistoryStore;
  readonly intake: Intake;
  readonly git: Git;
  readonly mask: Mask;
}

export function createSuiteService(deps: Dependencies): SuiteService {
  const { finder, runner, store, intake, git, coverage } = deps;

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

  /** The totals of the coverage report that a run wrote. One that was there before is another run's. */
  async function coverageSince(startedAt: number, cwd: string, work: Work): Promise<TestRun['coverage']> {
    const [latest] = await coverage.find(cwd);
    if (!latest || latest.modifiedAt < startedAt) return undefined;
    try {
      return (await coverage.read(latest.path)).totals;
    } catch (error) {
      if (!(error instanceof WhyredError)) throw error;
      work.note(`No coverage is kept with this run. ${error.message}`);
      return undefined;
    }
  }

  /** The results that a selection of tests was made from. */
  async function wholeRun({ name }: Suite, id?: string): Promise<readonly TestResult[]> {
    const [whole] = await store.listRuns(id ? { id } : { suite: name, scope: 'full', limit: 1 });
    return whole ? store.results(whole.id) : [];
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
        const whole = (tests ?? filesOf) && (await wholeRun(suite, rerunOf));
        const recorded = recordOf(
          suite,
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
            coverage: save && !rerunOf ? await coverageSince(startedAt, request.cwd, work) : undefined,
          },
          execution,
          mask,
          work,
        );
        const record = whole ? { ...recorded, results: numberedAsIn(whole, recorded.results) } : recorded;
        const saved = save ? (await store.saveRun(record.run.key, () => record)).run : undefined;
        const ran = record.results.filter(({ status }) => status !== 'skipped');
        return { ...shown(execution, mask), record, saved, executed: new Map(ran.map((test) => [test.id, test])) };
      }),
    );
  }

  return {
    ...finder,
    run,
    codeState: (suite) => git.state(suite.cwd, runner.reportLocations(suite, suite.cwd)),
    async setUp(suite, options, work) {
      if (suite.setup === undefined) return undefined;
      const { request, mask } = prepare(suite, options);
      const result = await runner.runCommand(suite, suite.setup, request, work);
      return { ...shown(result, mask), ok: succeeded(result.ending) };
    },
    async reproduce({ suite: name, profile }, test) {
      const suite = (await finder.list().catch(() => [])).find((suite) => suite.name === name);
      if (!suite || suite.fault) return undefined;
      return deps.mask(await runner.commandLine(suite, test, suite.profiles?.[profile ?? '']));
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
