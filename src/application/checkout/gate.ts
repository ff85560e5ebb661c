import * as z from 'zod';
import { WhyredError } from '../../domain/errors.js';
import { expiredEntries, judgeRun, type Blocker, type Excuse } from '../../domain/gate.js';
import { shardsIn } from '../../domain/intake/gaps.js';
import { refOf, runLabel, sameCommit, trackedEdits, type TestRun } from '../../domain/run.js';
import { plural, shortCommit } from '../../domain/text.js';
import { GIT, type CodeState } from '../../ports/git.js';
import { HISTORY_STORE, type HistoryStore } from '../../ports/history-store.js';
import { QUARANTINE_STORE } from '../../ports/quarantine-store.js';
import { token } from '../../ports/token.js';
import { heading, list, toned, type Line, type Tone } from '../doc.js';
import { HISTORY_READER } from '../history/history-reader.js';
import { defineOperation } from '../operation.js';

export interface GateSettings {
  readonly configuredSuites: readonly string[];
  /** What the variables of the CI job say that it is building. */
  readonly ci: { readonly commit?: string; readonly build?: string };
}

export const GATE_SETTINGS = token<GateSettings>('GateSettings');

/** What a run must be of, to count. */
interface Target {
  readonly commit: string;
  /** Set when the commit was not named: whyred's own runs are of the checkout, which CI may have merged or moved. */
  readonly checkout?: CodeState;
  readonly build?: string;
  readonly ciBuild?: string;
  readonly environment?: string;
}

/** Why a run of the right commit still does not count. */
function staleness(run: TestRun, { checkout, build, ciBuild }: Target): string | undefined {
  const wanted = build ?? (run.source === 'folder' ? undefined : ciBuild);
  if (wanted !== undefined && run.build !== wanted && (build !== undefined || run.build !== undefined))
    return `is not of build ${wanted}`;
  const edits = trackedEdits(run.dirty);
  const differs = edits !== trackedEdits(checkout?.dirty);
  if (differs && edits) return 'ran with uncommitted changes that are not the present ones';
  return differs && run.source === 'runner' ? 'ran before the present uncommitted changes' : undefined;
}

/** An earlier run of the same code counts too when later ones left most of its tests out: it is another part of the suite. */
async function withOtherParts(runs: TestRun[], earlier: readonly TestRun[], store: HistoryStore): Promise<TestRun[]> {
  const counted = [...runs];
  for (const latest of runs) {
    const before = earlier.filter(
      ({ environment, profile }) => environment === latest.environment && profile === latest.profile,
    );
    // What whyred ran itself is the whole suite.
    if (before.length === 0 || latest.source === 'runner') continue;
    const ran = new Set<number>();
    for (const { run, tests } of await store.packedRuns([latest, ...before])) {
      if (run.id !== latest.id && tests.filter((test) => !ran.has(test)).length * 2 > tests.length) counted.push(run);
      for (const test of tests) ran.add(test);
    }
  }
  return counted;
}

/** The latest full run of the target in each environment, or why there is none. */
async function currentRuns(
  suite: string,
  target: Target,
  store: HistoryStore,
): Promise<{ runs: TestRun[]; blockers: Blocker[] }> {
  const commits = [...new Set([target.commit, target.checkout?.commit ?? target.commit])];
  const listed = await Promise.all(
    commits.map((commit) => store.listRuns({ suite, scope: 'full', commitPrefix: commit.slice(0, 7).toLowerCase() })),
  );
  const latest = new Map<string | undefined, TestRun>();
  const earlier: TestRun[] = [];
  for (const run of listed.flat().sort((a, b) => b.startedAt - a.startedAt)) {
    const isCurrent =
      sameCommit(run.commit, target.commit) ||
      (run.source === 'runner' && sameCommit(run.commit, target.checkout?.commit));
    const isAsked =
      (target.environment ?? run.environment) === run.environment && (target.build ?? run.build) === run.build;
    if (!isCurrent || !isAsked) continue;
    if (!latest.has(run.environment)) latest.set(run.environment, run);
    else if (!staleness(run, target)) earlier.push(run);
  }

  const runs = [...latest.values()].filter((run) => !staleness(run, target));
  const stale = [...latest.values()].filter((run) => !runs.includes(run));
  const blockers = stale.map((run): Blocker => ({
    kind: 'stale-run',
    suite,
    reason: `${runLabel(run)} ${staleness(run, target)}. Run the suite again.`,
  }));
  if (latest.size > 0) return { runs: await withOtherParts(runs, earlier, store), blockers };

  const [older] = await store.listRuns({ suite, scope: 'full', limit: 1 });
  const wanted = [`commit ${shortCommit(target.commit)}`, target.build && `build ${target.build}`, target.environment]
    .filter(Boolean)
    .join(', ');
  const instead = !older
    ? ''
    : older.commit
      ? ` The latest, ${runLabel(older)}, cannot stand in for it.`
      : ` The latest, ${runLabel(older)}, names no commit: "whyred import --commit" gives it one.`;
  return {
    runs,
    blockers: [{ kind: older ? 'stale-run' : 'no-run', suite, reason: `There is no full run of ${wanted}.${instead}` }],
  };
}

function lineOf(tone: Tone, { id, suite, reason }: Partial<Blocker> & Pick<Blocker, 'reason'>): Line {
  const subject = id ?? (suite && `Suite "${suite}"`);
  return subject ? [toned(tone, subject), ` – ${reason}`] : reason;
}

export const gate = defineOperation({
  command: 'gate',
  toolset: 'history',
  title: 'Pass or fail a CI job',
  description:
    'Exit 0 only on a complete run of the current commit in which every failure is a quarantined test failing in its known way, or passed on a rerun of the same code.',
  effect: 'read',
  input: () =>
    z.strictObject({
      suite: z
        .array(z.string().min(1))
        .optional()
        .describe('A suite that must have run. Default: all configured, else all recorded'),
      commit: z.string().min(1).optional().describe("The commit to judge. Default: the CI job's, else the checkout's"),
      build: z.string().min(1).optional().describe('The build that the run must be of'),
      environment: z.string().min(1).optional().describe('Judge this environment only. Default: each that ran'),
      shards: z.int().min(1).optional().describe('How many report files or shards a complete run has'),
    }),
  example: 'gate --reports test-results --shards 4',
  needs: {
    reader: HISTORY_READER,
    store: HISTORY_STORE,
    quarantine: QUARANTINE_STORE,
    git: GIT,
    settings: GATE_SETTINGS,
  },
  list: 'blockers',
  async run(
    { suite: named, commit: namedCommit, build, environment, shards },
    { reader, store, quarantine, git, settings },
    call,
  ) {
    const [checkout, entries] = await Promise.all([
      namedCommit ? undefined : git.state(),
      quarantine.read(),
      reader.refresh(call),
    ]);
    const commit = namedCommit ?? settings.ci.commit ?? checkout?.commit;
    if (commit === undefined) {
      throw new WhyredError(
        'input',
        'The current commit is unknown: this is no git checkout, and no CI variable names one.',
        'Pass --commit.',
      );
    }
    const target = { commit, checkout, build, environment, ciBuild: namedCommit ? undefined : settings.ci.build };
    const recorded = await store.suites();
    const configured = settings.configuredSuites;
    const required = named ?? (configured.length > 0 ? configured : recorded);

    const now = Date.now();
    const blockers: Blocker[][] = [];
    const excused: Excuse[][] = [];
    const judged: TestRun[] = [];
    for (const suite of new Set(named ?? [...required, ...recorded])) {
      const current = await currentRuns(suite, target, store);
      if (required.includes(suite)) blockers.push(current.blockers);
      for (const run of current.runs) {
        const [packed, ...later] = await store.packedRuns([run, ...(await store.listRuns({ suite, after: run }))]);
        const verdict = judgeRun(packed!, later, await store.testDirectory(), entries, now);
        const arrived = shards === undefined ? 0 : shardsIn(await store.parts(run.id));
        if (shards !== undefined && arrived < shards) {
          blockers.push([
            { kind: 'missing-shard', suite, reason: `${runLabel(run)} has ${arrived} of ${plural(shards, 'shard')}.` },
          ]);
        }
        blockers.push(verdict.blockers);
        excused.push(verdict.excused);
        judged.push(run);
      }
    }
    blockers.push(
      expiredEntries(
        entries.filter(({ suite }) => !named || suite === undefined || named.includes(suite)),
        now,
      ),
    );
    if (required.length === 0)
      blockers.push([
        { kind: 'no-run', reason: 'No run is recorded. Run the suite, or name its reports with --reports.' },
      ]);

    const reasons = blockers.flat();
    const passed = reasons.length === 0 && judged.length > 0;
    const excuses = excused.flat();
    const executed = judged.reduce((sum, { totals }) => sum + totals.tests - totals.skipped, 0);
    return {
      summary: passed
        ? `The gate is open for ${shortCommit(commit)}: ${plural(executed, 'test')} executed in ${plural(judged.length, 'complete run')}, ${plural(excuses.length, 'failure')} excused.`
        : `The gate is shut for ${shortCommit(commit)}, for ${plural(reasons.length, 'reason')}.`,
      passed,
      commit,
      runs: judged.map((run) => ({ ...refOf(run), outcome: run.outcome, totals: run.totals })),
      blockers: reasons,
      excused: excuses,
    };
  },
  tone: ({ passed }) => (passed ? 'good' : 'bad'),
  exitCode: ({ passed }) => (passed ? 0 : 1),
  render: ({ blockers, excused }) => [
    list(blockers.map((blocker) => lineOf('bad', blocker))),
    heading('Excused'),
    list(excused.map((excuse) => lineOf('warn', excuse))),
  ],
});
