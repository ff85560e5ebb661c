import type { Report } from '../../../domain/report.js';
import type { TestCase, TestError } from '../../../domain/test-case.js';
import { groupsOf } from '../../../domain/analysis/grouping.js';
import { errorOf, fold, testCase } from './cases.js';
import type { Findings } from './findings.js';
import { listOf, textOf, type Json, type JsonFormat } from './format.js';
import { LIMITS } from './limits.js';
import { joined } from './strings.js';

export const ALLURE_PART =
  /-(result|container)\.json$|^[\da-f-]{36}-globals\.json$|^(executor\.json|environment\.properties)$/;

/** Allure names results after UUIDs. Under any other name, such as a team's `api-result.json`, the content decides. */
export function isAllureResult(name: string, head: () => string): boolean {
  return (
    name.endsWith('-result.json') &&
    (/^[\da-f]{8}-[\da-f]{4}-/i.test(name) || /"(historyId|testCaseId|statusDetails|stage)"\s*:/.test(head()))
  );
}

/** Gathers the files of one results folder. */
export class AllureResults {
  hasResults = false;
  private readonly attempts: { key: unknown; uuid: unknown; start: number; result: TestCase }[] = [];
  /** `served` holds the UUIDs of the results that each ran for. */
  private readonly failedFixtures: { name: string; served: readonly unknown[]; error?: TestError }[] = [];

  constructor(readonly out: Findings) {
    out.format = 'allure';
  }

  addProperties(text: string): void {
    for (const [, name, value] of text.matchAll(/^([\w.-]+)[ \t]*[=:](.*)/gm)) this.out.metadata.property(name!, value);
  }

  addJson(name: string, json: Json): void {
    if (name === 'executor.json') this.out.metadata.properties(json);
    else if (name.endsWith('-globals.json')) {
      for (const statusDetails of listOf(json.errors))
        this.out.failure('The run failed outside any test', failureOf({ statusDetails }));
    } else if (name.endsWith('-container.json')) {
      for (const fixture of [...listOf(json.befores), ...listOf(json.afters)].filter(
        ({ status }) => status === 'failed' || status === 'broken',
      )) {
        const error = failureOf(fixture);
        this.failedFixtures.push({
          name: textOf(fixture.name),
          served: listOf(json.children),
          error: error && this.out.keepError(error),
        });
      }
    } else {
      if (!(json.name ?? json.fullName ?? json.uuid)) throw new Error('it is not an Allure result');
      this.out.metadata.time(json.start);
      const result = this.out.slim(caseOf(json, this.out));
      this.attempts.push({
        key: textOf(json.historyId) || result,
        uuid: json.uuid,
        start: Number(json.start ?? json.stop) || 0,
        result,
      });
    }
  }

  report(): Report {
    this.attempts.sort((a, b) => a.start - b.start);
    const retried = new Set<unknown>();
    for (const tries of groupsOf(this.attempts, ({ key }) => key)) {
      for (const { uuid } of tries.slice(0, -1)) retried.add(uuid);
      const latest = tries.at(-1)!.result;
      this.out.add(latest.status === 'skipped' ? latest : fold(tries.map(({ result }) => result)));
    }
    for (const { name, served, error } of this.failedFixtures) {
      if (served.length === 0 || !served.every((uuid) => retried.has(uuid)))
        this.out.failure(`The fixture ${name} failed`, error);
    }
    return this.out.report();
  }
}

/** One result file, named by itself. */
export const allure: JsonFormat = {
  name: 'allure',
  recognises: (json) => !!(json.uuid && json.status && (json.historyId ?? json.fullName ?? json.labels)),
  read(json, out) {
    out.metadata.time(json.start);
    out.add(caseOf(json, out));
  },
};

function failureOf({ statusDetails }: Json): TestError | undefined {
  return errorOf(textOf(statusDetails?.message), textOf(statusDetails?.trace));
}

function withSteps(item: Json, depth = 0): Json[] {
  return depth > LIMITS.depth ? [] : [item, ...listOf(item.steps).flatMap((step) => withSteps(step, depth + 1))];
}

function caseOf(result: Json, out: Findings): TestCase {
  const labels = (name: string): string[] =>
    listOf(result.labels).flatMap((label) => (label.name === name ? textOf(label.value) : []));
  const suite = joined(['suite', 'subSuite'].flatMap(labels), ' > ');
  const classname = labels('testClass')[0] ?? (suite || labels('feature')[0] || labels('package')[0] || '');
  const parameters = listOf(result.parameters).filter(
    ({ excluded, mode }) => !excluded && mode !== 'hidden' && mode !== 'masked',
  );
  const project = parameters.find(({ name }) => /^(project|browser|device)$/i.test(textOf(name)));
  const name = textOf(result.name ?? result.fullName);
  // Rows of one test share a title, and come in no fixed order.
  const row = /[\])]$/.test(name)
    ? ''
    : joined(
        parameters
          .filter((each) => each !== project)
          .map(({ value }) => textOf(value).replace(/@[\da-f]{5,8}\b| at 0x[\da-f]+/g, '')),
        ', ',
      );
  const steps = withSteps(result);
  const error = failureOf(result) ?? steps.map(failureOf).findLast(Boolean);
  return testCase({
    classname,
    name: row ? `${name} (${row.slice(0, 200)})` : name,
    project: textOf(project?.value),
    group: labels('suite')[0] ?? classname,
    // A result without a status is a test that never finished.
    status:
      result.status === 'passed'
        ? 'passed'
        : result.status === 'skipped' || result.status === 'unknown'
          ? 'skipped'
          : 'failed',
    durationMs: Number(result.stop) - Number(result.start),
    error,
    attachments: steps
      .flatMap(({ attachments }) => listOf(attachments))
      .map(({ name, source, type }) => out.attachment(textOf(name), textOf(source), textOf(type))),
    skipReason: error?.message,
    tags: labels('tag'),
  });
}
