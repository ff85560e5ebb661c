import * as z from 'zod';
import { WhyredError } from '../../domain/errors.js';
import { inParallel } from '../../domain/in-parallel.js';
import { refOf, runLabel } from '../../domain/run.js';
import type { Status, TestResult } from '../../domain/test-case.js';
import { plural, someOf } from '../../domain/text.js';
import { testsByCase, worstStatus } from '../../domain/zephyr/case-keys.js';
import { BUG_LEDGER } from '../../ports/bug-ledger.js';
import { HISTORY_STORE } from '../../ports/history-store.js';
import { projectOf, TEST_MANAGEMENT, type Choice, type TestLibrary } from '../../ports/test-management.js';
import { TURNS } from '../../ports/turns.js';
import { MASK } from '../../ports/workspace.js';
import { common } from '../arguments.js';
import { fields, table, toned } from '../doc.js';
import { HISTORY_READER } from '../history/history-reader.js';
import { defineOperation } from '../operation.js';
import { chosen, name, numericId, projectKey } from './arguments.js';
import { bugsOf, cycleName, markerOf, PUBLISH_SETTINGS, type PublishSettings } from './publication.js';
import { publishCycle, REQUESTS_AT_ONCE, type PlannedExecution, type Published } from './publish-cycle.js';

const STATUS_NAMES = { passed: 'Pass', failed: 'Fail', skipped: 'Not Executed' };
const ORDER: readonly Status[] = ['failed', 'flaky', 'skipped', 'passed'];

function statusName(status: Status, choices: readonly Choice[], { statuses }: PublishSettings): string {
  const wanted =
    statuses?.[status] ?? (status === 'flaky' ? (statuses?.passed ?? STATUS_NAMES.passed) : STATUS_NAMES[status]);
  return chosen(choices, wanted, `execution status for "zephyr.statuses.${status}" in the config, now`).name;
}

async function casesNamed(
  library: TestLibrary,
  results: readonly TestResult[],
  only?: string,
): Promise<Map<string, TestResult[]>> {
  const keys = only ? [only] : (await library.projects()).values.filter(({ enabled }) => enabled).map(({ key }) => key);
  const cases = testsByCase(results, keys);
  const projects = [...new Set([...cases.keys()].map(projectOf))];
  if (projects.length === 1) return cases;
  if (projects.length > 1) {
    throw new WhyredError(
      'input',
      `The tests name cases of several projects: ${someOf(projects)}.`,
      'Publish to each in turn, giving projectKey.',
    );
  }
  const key = keys[0] ?? 'QA';
  throw new WhyredError(
    'input',
    `No test of the run names a test case${only ? ` of ${only}` : ''}, so nothing was published.`,
    `Put the key in the test's name or tags: "${key}-T12 pays by card", or test_${key}_T12_pays.`,
  );
}

function summaryOf(count: number, published?: Published): string {
  if (!published) return `A preview: ${plural(count, 'execution')} would be published. Nothing was sent.`;
  const { cycle, cycleCreated, created, updated, linked } = published;
  const links = linked > 0 ? ` and ${plural(linked, 'bug link')}` : '';
  if (cycleCreated) return `Published test cycle ${cycle.key} with ${plural(created, 'execution')}${links}.`;
  if (created + updated + linked === 0) return `Test cycle ${cycle.key} holds this run already. Nothing was changed.`;
  return `Brought test cycle ${cycle.key} up to date: ${plural(created, 'new execution')}, ${updated} changed${links}.`;
}

export const publishRun = defineOperation({
  tool: 'publish_run',
  command: 'zephyr publish-run',
  toolset: 'zephyr',
  title: 'Publish a run to Zephyr',
  description:
    'Publish a run as one Zephyr test cycle, linked to its bugs. Tests match cases by a key such as QA-T12 in their name or tags. Safe to repeat.',
  effect: 'send',
  input: () =>
    z.strictObject({
      run: common.run,
      suite: common.suite,
      branch: common.branch,
      projectKey: projectKey.optional().describe('Default: the project of the case keys'),
      name: name.optional().describe("The cycle's name. Default: suite and build"),
      folderId: numericId.optional().describe('A test cycle folder'),
      preview: z.boolean().default(false).describe('Show the matches and send nothing'),
    }),
  positionals: ['run'],
  example: 'zephyr publish-run 1042 --suite web',
  needs: {
    zephyr: TEST_MANAGEMENT,
    reader: HISTORY_READER,
    store: HISTORY_STORE,
    ledger: BUG_LEDGER,
    settings: PUBLISH_SETTINGS,
    inTurn: TURNS,
    mask: MASK,
  },
  list: 'executions',
  async run(input, { zephyr, reader, store, ledger, settings, inTurn, mask }, call) {
    await reader.refresh(call);
    const runs = await reader.selectRuns(input);
    const run = runs[0]!;
    if (runs.length > 1) {
      const suites = someOf(runs.map(({ suite }) => suite));
      throw new WhyredError('input', `Several suites have such a run: ${suites}.`, 'Name the suite to publish.');
    }
    const library = zephyr.open(call);
    const results = await store.results(run.id);
    const named = [...(await casesNamed(library, results, input.projectKey))];
    const projectKey = projectOf(named[0]![0]);
    const { values: statuses } = await library.statuses({ projectKey, statusType: 'TEST_EXECUTION' });
    const filed = (await ledger.list()).filter(({ state, tracker }) => state === 'filed' && tracker !== 'drafts');

    call.progress({ message: `Looking up ${plural(named.length, 'test case')}` });
    const cases = await inParallel(named, REQUESTS_AT_ONCE, ([key]) => library.findCase(key));
    const unknownCases = named.filter((_, i) => !cases[i]).map(([key]) => key);
    const executions = named.flatMap(([, tests], i): PlannedExecution[] => {
      const [testCase, status] = [cases[i], worstStatus(tests)];
      const bugs = new Map(tests.flatMap((test) => bugsOf(test, run, filed)).map((bug) => [bug.url ?? bug.key, bug]));
      return testCase
        ? [{ testCase, status, statusName: statusName(status, statuses, settings), tests, bugs: [...bugs.values()] }]
        : [];
    });
    if (executions.length === 0) {
      throw new WhyredError(
        'input',
        `Zephyr has none of the cases that the tests name: ${someOf(unknownCases)}.`,
        'Create them, or correct the keys.',
      );
    }

    const matched = new Set(executions.flatMap(({ tests }) => tests));
    const unmatched = results.filter((test) => !matched.has(test));
    const failedUnmatched = unmatched.filter(({ status }) => status === 'failed').map(({ id }) => id);
    if (failedUnmatched.length > 0)
      call.note(
        `The cycle leaves out ${plural(failedUnmatched.length, 'failed test')} with no case: ${someOf(failedUnmatched, 3)}.`,
      );
    if (run.outcome !== 'passed' && run.outcome !== 'failed')
      call.note(`The outcome of ${runLabel(run)} is "${run.outcome}", so results may be missing.`);

    const cycleFolderId = input.folderId ?? settings.cycleFolderId;
    const plan = {
      run,
      projectKey,
      name: input.name ?? cycleName(run),
      settings: { ...settings, cycleFolderId },
      executions,
    };
    const published = input.preview
      ? undefined
      : await inTurn(`${markerOf(run)} in ${projectKey}`, call, () => publishCycle(library, plan, mask, call));
    if (published?.cycleCreated === false && (input.name ?? input.folderId) !== undefined)
      call.note('The cycle existed, and keeps its name and folder.');
    const { cycle, ...counts } = published ?? {};
    return {
      summary: summaryOf(executions.length, published),
      run: refOf(run),
      cycle: { key: cycle?.key, name: cycle?.name ?? plan.name },
      ...counts,
      unmatchedTests: unmatched.length,
      unknownCases,
      executions: executions
        .toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status))
        .map(({ testCase, status, statusName, tests, bugs }) => ({
          testCaseKey: testCase.key,
          status,
          statusName,
          tests: tests.length,
          bugs: bugs.flatMap(({ key }) => key ?? []),
        })),
    };
  },
  render: ({ cycle, unmatchedTests, unknownCases, executions }) => [
    fields({
      Cycle: cycle.name,
      'Tests without a case': unmatchedTests > 0 ? String(unmatchedTests) : undefined,
      'Keys not in Zephyr': unknownCases.length > 0 ? toned('warn', someOf(unknownCases, 20)) : undefined,
    }),
    table(
      ['Case', 'Status', 'Tests', 'Bugs'],
      executions.map(({ testCaseKey, status, statusName, tests, bugs }) => [
        testCaseKey,
        status === 'failed' ? toned('bad', statusName) : statusName,
        String(tests),
        bugs.join(', '),
      ]),
    ),
  ],
});
