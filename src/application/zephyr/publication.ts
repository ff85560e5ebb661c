import { digest, fingerprint } from '../../domain/analysis/signature.js';
import { runLabel, type TestRun } from '../../domain/run.js';
import type { Mask } from '../../domain/secrets.js';
import type { Status, TestResult } from '../../domain/test-case.js';
import { clip, plainText } from '../../domain/text.js';
import { literalHtml } from '../../domain/zephyr/rich-text.js';
import type { FiledBug } from '../../ports/bug-ledger.js';
import type { CustomFields } from '../../ports/test-management.js';
import { token } from '../../ports/token.js';

const MOST_TESTS_IN_COMMENT = 20;
const WORDS: Readonly<Record<Status, string>> = {
  passed: 'Passed',
  failed: 'Failed',
  flaky: 'Passed on a retry',
  skipped: 'Skipped',
};

export interface PublishSettings {
  readonly statuses?: Readonly<Partial<Record<Status, string>>>;
  readonly cycleFolderId?: number;
  readonly cycleCustomFields?: CustomFields;
  readonly executionCustomFields?: CustomFields;
}

export const PUBLISH_SETTINGS = token<PublishSettings>('PublishSettings');

/** A CI build has the same marker on every machine that imports it. */
export function markerOf({
  scope,
  suite,
  build,
  commit,
  branch = '',
  environment = '',
  key,
  startedAt,
}: TestRun): string {
  const identity =
    scope === 'full' && build && commit ? [suite, build, commit, branch, environment] : [key, String(startedAt)];
  return `whyred-run-${digest(...identity)}`;
}

export function cycleName(run: TestRun): string {
  const when = run.build ? '' : `, ${new Date(run.startedAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  return `${run.suite}: ${runLabel(run)}${run.environment ? ` on ${run.environment}` : ''}${when}`;
}

export function cycleDescription({ suite, branch, commit, outcome, totals }: TestRun, mask: Mask): string {
  const lines = [
    [`Suite ${suite}`, branch && `branch ${branch}`, commit && `commit ${commit}`].filter(Boolean).join(', '),
    `Outcome: ${outcome}. ${totals.passed} passed (${totals.flaky} on a retry), ${totals.failed} failed, ${totals.skipped} skipped.`,
    'Keep the next line: whyred finds this cycle by it.',
  ];
  return literalHtml(mask(lines.join('\n')));
}

export function executionComment(
  status: Status,
  tests: readonly TestResult[],
  bugs: readonly FiledBug[],
  mask: Mask,
): string {
  const told = tests.toSorted((a, b) => Number(b.status === status) - Number(a.status === status));
  const lines = told.slice(0, MOST_TESTS_IN_COMMENT).flatMap(({ id, status, error, skipReason }) => {
    const reason = error?.message ?? skipReason;
    return [`${WORDS[status]}: ${id}`, ...(reason ? [reason] : [])].map((line) => clip(mask(plainText(line)), 600));
  });
  if (told.length > MOST_TESTS_IN_COMMENT) lines.push(`and ${told.length - MOST_TESTS_IN_COMMENT} more`);
  lines.push(...bugs.map(({ key, url = '' }) => `Bug: ${key} ${url}`), `whyred result: ${status}`);
  return literalHtml(lines.join('\n'));
}

/** What whyred published, as opposed to the execution's status, which a person may have changed since. */
export function publishedStatus(comment = ''): string | undefined {
  return [...comment.matchAll(/whyred result: (\w+)/g)].at(-1)?.[1];
}

/** The bugs of the way that a test failed in this run. An older bug about another of its failures does not count. */
export function bugsOf(test: TestResult, run: TestRun, filed: readonly FiledBug[]): readonly FiledBug[] {
  if (!test.error) return [];
  const print = fingerprint(test.id, test.error);
  const sameError = filed.filter((bug) => bug.fingerprint === print);
  const naming = filed.filter(
    (bug) => bug.tests.includes(test.id) && (bug.fingerprint === print || bug.updatedAt >= run.startedAt),
  );
  return [naming.filter((bug) => sameError.includes(bug)), naming, sameError].find(({ length }) => length > 0) ?? [];
}
