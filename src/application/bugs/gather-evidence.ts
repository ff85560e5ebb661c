import * as z from 'zod';
import type { Cause, Suspect } from '../../domain/analysis/findings.js';
import { projectFrames } from '../../domain/analysis/frames.js';
import { rankSuspects } from '../../domain/analysis/incidents.js';
import { mayBeDefect, type Evidence } from '../../domain/bugs/write-up.js';
import { WhyredError } from '../../domain/errors.js';
import { STATUS_OF_CODE } from '../../domain/history.js';
import { refOf, runLabel, type TestRun } from '../../domain/run.js';
import type { TestError } from '../../domain/test-case.js';
import { someOf } from '../../domain/text.js';
import { GIT } from '../../ports/git.js';
import { HISTORY_STORE } from '../../ports/history-store.js';
import type { Resolved } from '../../ports/token.js';
import { common } from '../arguments.js';
import { HISTORY_READER } from '../history/history-reader.js';
import { ambiguous, findTest } from '../history/runs/find-test.js';
import { ANALYST } from '../history/verdicts/analyst.js';
import type { Call } from '../operation.js';
import { SUITE_SERVICE } from '../suites/running/suite-service.js';

export const subjectArguments = {
  testName: common.testName.optional(),
  cause: z.string().min(1).optional().describe('Or a cause, cluster or incident id'),
  suite: common.suite,
  run: common.run,
};

export const evidenceNeeds = {
  reader: HISTORY_READER,
  store: HISTORY_STORE,
  analyst: ANALYST,
  suites: SUITE_SERVICE,
  git: GIT,
};

type Subject = z.output<z.ZodObject<typeof subjectArguments>>;
type Deps = Resolved<typeof evidenceNeeds>;

interface Located {
  readonly run: TestRun;
  readonly cause: Cause;
  readonly testId: string;
}

export async function gatherEvidence(subject: Subject, deps: Deps, call: Call): Promise<Evidence> {
  const { reader, store, analyst, suites } = deps;
  if (subject.testName !== undefined && subject.cause !== undefined) {
    throw new WhyredError('input', 'Both a test and a cause were given.', 'Give one: a test stands for its cause.');
  }
  await reader.refresh(call);
  const { run, cause, testId } = await (subject.cause === undefined
    ? byTest(subject, deps, call)
    : byId(subject, deps, call));
  const [result] = await store.results(run.id, { ids: [testId] });
  const test = { ...result!, error: result!.error ?? cause.error };

  const { runs, tests } = await reader.window(run.suite, { upTo: run });
  const number = tests.numberOf(testId)!;
  const history = runs.flatMap((packed) => {
    const { scope, branch, environment } = packed.run;
    const comparable = scope === 'full' && branch === run.branch && environment === run.environment;
    const status = comparable && STATUS_OF_CODE[packed.statuses[packed.tests.indexOf(number)] ?? 0];
    return status ? [{ run: refOf(packed.run), status }] : [];
  });
  const [latest] = await store.listRuns({ suite: run.suite, branch: run.branch, scope: 'full', after: run, limit: 1 });
  if (latest && latest.environment === run.environment) {
    const [passed] = await store.results(latest.id, { ids: [testId], statuses: ['passed'] });
    if (passed) call.note(`The evidence is from ${runLabel(run)}. The test has passed since, in ${runLabel(latest)}.`);
  }
  const [commits, reproduce] = await Promise.all([suspectsOf(cause, test.error, deps), suites.reproduce(run, test)]);
  // A verdict uses no later run, but by now the later runs may have settled it.
  const clusters = cause.verdict === 'undecided' ? await analyst.clusters({ suite: run.suite }) : [];
  const cluster = clusters.find(
    ({ fingerprints, builds }) => fingerprints.includes(cause.id) && builds.includes(refOf(run).build),
  );
  return { run, cause, test, history, commits, reproduce, cluster };
}

async function suspectsOf(cause: Cause, { stack }: TestError, { git }: Deps): Promise<Suspect[] | undefined> {
  const [good, bad] = [cause.lastGood?.commit, cause.firstBad.commit];
  if (good === undefined || bad === undefined || good === bad || !mayBeDefect(cause)) return undefined;
  const commits = await git.commitsBetween(good, bad);
  return (
    commits &&
    rankSuspects(
      commits,
      projectFrames(stack).map(({ file }) => file),
    )
  );
}

async function byTest({ testName, suite, run: selected }: Subject, deps: Deps, call: Call): Promise<Located> {
  const { run, result, others } = await findTest(deps, { suite, run: selected }, testName!, { anyFailing: true });
  const testId = result.id;
  // A rerun is evidence about the run that it repeats, not another occurrence.
  const repeated = run.rerunOf === undefined ? [] : await deps.store.listRuns({ id: run.rerunOf });
  for (const candidate of [...repeated, run]) {
    const cause = (await deps.analyst.triage(candidate)).causes.find(({ tests }) => tests.includes(testId));
    if (!cause) continue;
    // A name that fits several tests is clear enough when they share their cause.
    const sameCause = new Set(cause.tests);
    if (!others.every((id) => sameCause.has(id))) throw ambiguous(testName!, [testId, ...others], 'failing test');
    return { run: candidate, cause, testId };
  }
  throw new WhyredError(
    'input',
    `${testId} did not fail in ${runLabel(run)}.`,
    `Give a run in which it failed: ${call.nameOf('get_test_history')} lists them.`,
  );
}

async function byId({ cause: id, suite, run }: Subject, { reader, analyst }: Deps, call: Call): Promise<Located> {
  const isNamed = ({ fingerprints }: Pick<Cause, 'fingerprints'>): boolean => fingerprints.includes(id!.toLowerCase());
  const inRun = async (run: TestRun, wanted: (cause: Cause) => boolean): Promise<Located | undefined> => {
    const cause = (await analyst.triage(run)).causes.find(wanted);
    return cause && { run, cause, testId: cause.tests[0]! };
  };
  for (const candidate of await reader.selectRuns({ suite, run })) {
    const located = await inRun(candidate, isNamed);
    if (located) return located;
  }
  const clusters = await analyst.clusters({ suite, run });
  const cluster = clusters.find(isNamed);
  const lastSeen = cluster && (await reader.selectRun({ suite: cluster.suite, run: cluster.lastSeen.id }));
  const located =
    lastSeen &&
    (await inRun(lastSeen, (cause) => cause.fingerprints.some((one) => cluster.fingerprints.includes(one))));
  if (located) return located;
  const known = someOf(
    clusters.map(({ id, title }) => `${id} (${title.slice(0, 60)})`),
    5,
  );
  const remedy = `Take an id from ${call.nameOf('triage')} or ${call.nameOf('get_failure_clusters')}${known ? `: ${known}` : ''}.`;
  throw new WhyredError('input', `No cause has the id "${id}".`, remedy);
}
