/** `flaky` is a pass that needed a retry. */
export type Status = 'passed' | 'failed' | 'skipped' | 'flaky';

export interface TestError {
  readonly type?: string;
  readonly message: string;
  readonly stack?: string;
}

export interface Attempt {
  readonly status: 'passed' | 'failed';
  readonly durationMs?: number;
  readonly error?: TestError;
}

export interface Attachment {
  readonly name: string;
  /** Absolute when the report was read from disk. It comes from a report, so confine it before opening it. */
  readonly path?: string;
  readonly contentType?: string;
}

/** One test as a report tells it, its retries folded in. */
export interface TestCase {
  readonly classname: string;
  readonly name: string;
  /** The enclosing test suite, file or package, for breakdowns. It is no part of the id. */
  readonly group: string;
  /** The browser project or device, when the report names one. */
  readonly project?: string;
  readonly file?: string;
  readonly line?: number;
  readonly status: Status;
  readonly durationMs: number;
  /** The last failed attempt's error; present when the status is failed or flaky. */
  readonly error?: TestError;
  /** Every attempt, oldest first; present only when there was more than one. */
  readonly attempts?: readonly Attempt[];
  readonly output?: string;
  readonly attachments?: readonly Attachment[];
  readonly skipReason?: string;
  readonly tags?: readonly string[];
  /** What the runner adapter needs to select exactly this test again. Opaque to everything else. */
  readonly selector?: string;
}

export interface TestResult extends TestCase {
  readonly id: string;
}

export interface Totals {
  readonly tests: number;
  readonly passed: number;
  readonly failed: number;
  readonly skipped: number;
  readonly flaky: number;
}

/** The id of a name's first holder in a run; later holders add " #2", " #3". */
export function baseId({ classname, name, project }: Pick<TestCase, 'classname' | 'name' | 'project'>): string {
  return [classname, project ? `${name} [${project}]` : name].join('::');
}

/** Every attempt of a test that ran, oldest first, whether or not its report lists them. */
export function attemptsOf({ attempts, status, durationMs, error }: TestCase): readonly Attempt[] {
  if (attempts) return attempts;
  if (status === 'flaky')
    return [
      { status: 'failed', error },
      { status: 'passed', durationMs },
    ];
  return [{ status: status === 'failed' ? 'failed' : 'passed', durationMs, error }];
}

/** Where a test belongs. Neighbours mostly share it. */
export type Place = Pick<TestCase, 'classname' | 'group' | 'project' | 'file'>;

export function isSamePlace(a: Place, b: Place): boolean {
  return a.classname === b.classname && a.group === b.group && a.project === b.project && a.file === b.file;
}

/** Most tests just pass and have none of these. They are kept in a smaller shape, which takes the quick paths. */
export function hasExtras({
  error,
  attempts,
  output,
  attachments,
  skipReason,
  tags,
  selector,
}: Partial<TestCase>): boolean {
  return (error ?? attempts ?? output ?? attachments ?? skipReason ?? tags ?? selector) !== undefined;
}

/** A plain loop, since it passes over every test of every run: a callback would box each sum. */
export function durationOf(cases: readonly Pick<TestCase, 'durationMs'>[]): number {
  let sum = 0;
  for (let i = 0; i < cases.length; i++) sum += cases[i]!.durationMs;
  return sum;
}

/** `passed`, `failed` and `skipped` add up to `tests`. `flaky` counts those of the passes that needed a retry. */
export function totalsOf(cases: readonly Pick<TestCase, 'status'>[]): Totals {
  const totals = { tests: cases.length, passed: 0, failed: 0, skipped: 0, flaky: 0 };
  for (const { status } of cases) if (status !== 'passed') totals[status]++;
  totals.passed = totals.tests - totals.failed - totals.skipped;
  return totals;
}
