import { inParallel } from '../../domain/in-parallel.js';
import type { TestRun } from '../../domain/run.js';
import type { Mask } from '../../domain/secrets.js';
import { durationOf, type Status, type TestResult } from '../../domain/test-case.js';
import { clip } from '../../domain/text.js';
import type { FiledBug } from '../../ports/bug-ledger.js';
import type { CaseExecution, Cycle, ManagedCase, TestLibrary } from '../../ports/test-management.js';
import type { Work } from '../../ports/work.js';
import { cycleDescription, executionComment, markerOf, publishedStatus, type PublishSettings } from './publication.js';

export const REQUESTS_AT_ONCE = 4;

export interface PlannedExecution {
  readonly testCase: ManagedCase;
  readonly status: Status;
  readonly statusName: string;
  readonly tests: readonly TestResult[];
  readonly bugs: readonly FiledBug[];
}

export interface Plan {
  readonly run: TestRun;
  readonly projectKey: string;
  readonly name: string;
  readonly settings: PublishSettings;
  readonly executions: readonly PlannedExecution[];
}

export interface Published {
  readonly cycle: Cycle;
  readonly cycleCreated: boolean;
  readonly created: number;
  readonly updated: number;
  readonly linked: number;
}

function jiraIdOf({ tracker, id }: FiledBug): number | undefined {
  return tracker.startsWith('jira') && id ? Number(id) : undefined;
}

async function executionFinder(
  library: TestLibrary,
  cycle: Cycle,
): Promise<(testCase: ManagedCase) => CaseExecution | undefined> {
  // The oldest is whyred's own. Later ones are people's reruns.
  const newestFirst = (await library.executions(cycle.key)).toSorted((a, b) => b.id - a.id);
  const byCase = new Map(newestFirst.map((execution) => [execution.testCaseKey ?? execution.testCaseId, execution]));
  return ({ key, id }) => byCase.get(key) ?? byCase.get(id);
}

async function createCycle(
  library: TestLibrary,
  { run, projectKey, name, settings }: Plan,
  mask: Mask,
): Promise<Cycle> {
  const { values } = await library.statuses({ projectKey, statusType: 'TEST_CYCLE' });
  const wanted = run.outcome === 'passed' || run.outcome === 'failed' ? 'Done' : 'In Progress';
  return library.createCycle(projectKey, {
    name: clip(mask(name), 255),
    marker: markerOf(run),
    description: cycleDescription(run, mask),
    statusName: values.find(({ name, archived }) => name === wanted && !archived)?.name,
    folderId: settings.cycleFolderId,
    customFields: settings.cycleCustomFields,
  });
}

/** Writes only what Zephyr lacks, so that publishing again finishes an interrupted attempt and otherwise changes nothing. */
export async function publishCycle(library: TestLibrary, plan: Plan, mask: Mask, work: Work): Promise<Published> {
  const { run, projectKey, executions, settings } = plan;
  const found = await library.findCycle(projectKey, markerOf(run));
  const cycle = found ?? (await createCycle(library, plan, mask));
  const environments = run.environment ? (await library.environments(projectKey)).values : [];
  const environment = environments.find(
    ({ name, archived }) => !archived && name.toLowerCase() === run.environment!.toLowerCase(),
  );
  const counts = { created: 0, updated: 0, linked: 0 };

  let executionOf = await executionFinder(library, cycle);
  let done = 0;
  await inParallel(executions, REQUESTS_AT_ONCE, async ({ testCase, status, statusName, tests, bugs }) => {
    const fields = {
      statusName,
      comment: executionComment(status, tests, bugs, mask),
      executionTime: Math.round(durationOf(tests)),
      actualEndDate: new Date(run.startedAt + run.durationMs).toISOString().replace(/\.\d+Z$/, 'Z'),
      environmentName: environment?.name,
    };
    const existing = executionOf(testCase);
    if (!existing) {
      await library.createExecution(cycle.key, testCase.key, {
        ...fields,
        customFields: settings.executionCustomFields,
      });
      counts.created++;
    } else if ((publishedStatus(existing.comment) ?? status) !== status) {
      await library.updateExecution(existing.id, fields);
      counts.updated++;
    }
    work.progress({ message: `Publishing to ${cycle.key}`, done: ++done, total: executions.length });
  });

  const withBugs = executions.filter(({ bugs }) => bugs.some(jiraIdOf));
  // The reply to a new execution is not documented to name it.
  if (counts.created > 0 && withBugs.length > 0) executionOf = await executionFinder(library, cycle);
  await inParallel(withBugs, REQUESTS_AT_ONCE, async ({ testCase, bugs }) => {
    const execution = executionOf(testCase);
    if (!execution)
      return work.note(`Zephyr does not list the execution of ${testCase.key} yet. Publish again to link its bug.`);
    for (const issueId of new Set(bugs.flatMap((bug) => jiraIdOf(bug) ?? []))) {
      if (execution.issueIds.includes(issueId)) continue;
      await library.linkExecution(execution.id, issueId);
      counts.linked++;
    }
  });

  // Executions link only to Jira issues, so the cycle carries the addresses of other trackers' bugs.
  const elsewhere = executions.flatMap(({ bugs }) => bugs.filter((bug) => !jiraIdOf(bug)));
  for (const [url, description] of new Map([
    [run.url, 'CI build'],
    ...elsewhere.map(({ url, key }) => [url, `Bug ${key}`] as const),
  ])) {
    if (!url || !/^https?:\/\/\S+$/.test(url) || mask(url) !== url || cycle.urls.includes(url)) continue;
    await library.linkCycle(cycle.key, url, description);
    if (url !== run.url) counts.linked++;
  }
  return { cycle, cycleCreated: !found, ...counts };
}
