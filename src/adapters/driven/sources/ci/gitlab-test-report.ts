import type { Report } from '../../../../domain/report.js';
import type { TestCase } from '../../../../domain/test-case.js';
import { firstLine } from '../../../../domain/text.js';

interface ReportedCase {
  readonly status: string;
  readonly name?: string | null;
  readonly classname?: string | null;
  readonly file?: string | null;
  /** Seconds. */
  readonly execution_time?: number | null;
  readonly system_output?: string | null;
  readonly stack_trace?: string | null;
}

interface ReportedSuite {
  readonly name: string;
  readonly suite_error?: string | null;
  readonly test_cases?: readonly ReportedCase[];
}

/** GitLab's own reading of a pipeline's JUnit files. It has no retries, properties or repeated names. */
export interface TestReport {
  readonly test_suites?: readonly ReportedSuite[];
}

export function reportOfSuite(file: string, { name, suite_error, test_cases = [] }: ReportedSuite): Report {
  return {
    file,
    format: 'junit',
    cases: test_cases.map((test) => caseOf(test, name)),
    problems: suite_error
      ? [{ kind: 'damaged', message: `GitLab could not read the report of "${name}": ${suite_error}` }]
      : [],
    metadata: {},
  };
}

function caseOf(test: ReportedCase, suite: string): TestCase {
  const status = test.status === 'success' ? 'passed' : test.status === 'skipped' ? 'skipped' : 'failed';
  const text = [test.system_output, test.stack_trace].filter(Boolean).join('\n');
  return {
    classname: test.classname ?? '',
    name: test.name ?? '',
    group: test.classname || suite,
    file: test.file ?? undefined,
    status,
    durationMs: Math.max(0, (test.execution_time ?? 0) * 1000),
    error: status === 'failed' ? { message: firstLine(text), stack: text || undefined } : undefined,
  };
}
