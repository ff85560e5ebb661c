import { basename, dirname, isAbsolute, resolve, win32 } from 'node:path';
import type { Problem, Report } from '../../../domain/report.js';
import type { Attachment, TestCase, TestError } from '../../../domain/test-case.js';
import { clip, firstLine, plainText, plural } from '../../../domain/text.js';
import { LIMITS } from './limits.js';
import { MetadataCollector } from './metadata.js';
import { detached } from './strings.js';

const MOST_PROBLEMS = 200;
const TEXT_LENGTH = { generous: 16_000, frugal: 600 };
/** Once a report's failures have taken this many characters, later ones are kept short. */
const TEXT_BUDGET = 24_000_000;

/** What one file turns out to hold. */
export class Findings {
  format = 'unknown';
  readonly cases: TestCase[] = [];
  readonly metadata = new MetadataCollector();
  private readonly problems: Problem[] = [];
  private textKept = 0;
  private hasFailedCase = false;

  /** `folder` is where relative attachment paths start. */
  constructor(
    readonly file: string,
    private readonly folder = dirname(file),
  ) {}

  add(testCase: TestCase): void {
    this.hasFailedCase ||= testCase.status === 'failed';
    if (this.cases.push(this.slim(testCase)) > LIMITS.tests) {
      throw new Error(`it holds more than the limit of ${plural(LIMITS.tests, 'test')}`);
    }
  }

  /** Bounds a case's text, and frees it from the chunks that it was cut from. */
  slim(testCase: TestCase): TestCase {
    const { error, attempts, output } = testCase;
    if (!error) return testCase;
    const kept = this.keepError(error);
    return {
      ...testCase,
      error: kept,
      output: output && this.keep(output, 'end'),
      attempts: attempts?.map((attempt) =>
        attempt.error ? { ...attempt, error: attempt.error === error ? kept : this.keepError(attempt.error) } : attempt,
      ),
    };
  }

  /** A failure outside any test. `what` starts a sentence, such as "The set-up of Cart failed". */
  failure(what: string, error?: TestError): void {
    const reason = error && firstLine(plainText(error.message.slice(0, 1_000)));
    this.problem('failed', reason ? `${what}: ${reason}` : `${what}.`, error && this.keepError(error));
  }

  problem(kind: Problem['kind'], message: string, error?: TestError): void {
    if (kind === 'failed' && this.problems.length >= MOST_PROBLEMS) return;
    this.problems.push({ kind, message: detached(clip(message, 2_000)), file: this.file, error });
  }

  /** `reason` continues a sentence, such as "the XML is cut off". */
  damaged(reason: string, name = basename(this.file)): void {
    this.problem('damaged', `${name} cannot be read${this.cases.length ? ' in full' : ''}: ${reason}.`);
  }

  /** Whether anything so far accounts for a report's own claim that the run failed. */
  get showsFailure(): boolean {
    return this.problems.length > 0 || this.hasFailedCase;
  }

  /** A report's totals are never counted, but a failure in them that no test shows still keeps the run from passing. */
  claimedFailures(...counts: unknown[]): void {
    let unexplained = counts.reduce((sum: number, count) => sum + (Number(count) || 0), 0);
    if (unexplained <= 0 || this.showsFailure) return;
    // Some totals count attempts.
    for (const { status, attempts } of this.cases) if (status === 'flaky') unexplained -= (attempts?.length ?? 2) - 1;
    if (unexplained > 0)
      this.failure(`The report's totals count ${plural(unexplained, 'failure')} that none of its tests shows`);
  }

  /** A failure accounts for tests that did not run, since runners can be told to stop at one. */
  interrupted(): void {
    if (!this.showsFailure) this.problem('cancelled', 'The run was stopped before all its tests ran.');
  }

  attachment(name: string, path = '', contentType = ''): Attachment {
    const asWritten = !isAbsolute(this.file) || win32.isAbsolute(path) || /^[a-z]+:\/\//i.test(path);
    return {
      name: detached(clip(name || win32.basename(path), 200)),
      path: path ? detached(asWritten ? path : resolve(this.folder, path)) : undefined,
      contentType: contentType ? detached(contentType) : undefined,
    };
  }

  report(): Report {
    const { file, format, cases, problems } = this;
    return { file, format, cases, problems, metadata: this.metadata.result() };
  }

  /** Bounds an error's text. */
  keepError({ type, message, stack }: TestError): TestError {
    return { type: type && this.keep(type), message: this.keep(message), stack: stack && this.keep(stack) };
  }

  private keep(text: string, side: 'start' | 'end' = 'start'): string {
    const length = this.textKept < TEXT_BUDGET ? TEXT_LENGTH.generous : TEXT_LENGTH.frugal;
    this.textKept += Math.min(length, text.length);
    if (text.length <= length) return detached(text);
    // The word at the cut goes too: half a secret would get past masking.
    if (side === 'end') return detached(`…${text.slice(-length).replace(/^\S{0,200}/, '')}`);
    return detached(`${text.slice(0, length - 200)}${text.slice(length - 200, length).replace(/\S*$/, '')}…`);
  }
}
