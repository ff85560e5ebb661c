import { trouble, type Piece } from '../../../../domain/intake/join-run.js';
import type { TestError } from '../../../../domain/test-case.js';
import { plainText } from '../../../../domain/text.js';

const TAIL = { lines: 40, lineLength: 400 };
/** An archive with no telling name is opened only if it is this small: most are build products. */
export const SMALL_ARCHIVE_BYTES = 10 * 2 ** 20;

/** Whether the name of a job, workflow or artifact suggests test reports. */
export function soundsLikeTests(name: string): boolean {
  return /(?<!la)test|unit|report|result|surefire|allure|ctrf|trx|e2e|r?spec\b|cypress|playwright|integration|\bqa\b/i.test(
    name,
  );
}

export interface RedJob {
  readonly id: number;
  readonly name: string;
  readonly ending: 'failed' | 'timed-out' | 'cancelled';
  readonly url?: string;
}

/** A job that ended badly with no failed test to show for it. */
export function redJob({ id, name, ending, url }: RedJob, log: string): Piece {
  const what = { failed: 'failed, and no test report says why', 'timed-out': 'timed out', cancelled: 'was cancelled' }[
    ending
  ];
  const error = logTail(log);
  const message = `The job "${name}" ${what}${error ? `: ${error.message}` : '.'}`;
  return trouble(`job ${name}`, String(id), { kind: ending, message, file: url, error });
}

const LINE_PREFIX = /^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z (?:[\da-f]{2}[OE][+ ])?/;
const SECTION_MARK = /section_(?:start|end):\d+:\S*?\r/g;
/** GitLab's runner tidies up before it says that the job failed. GitHub's says so first. */
const GITLAB_CLEAN_UP =
  /^(?:Running after_script|Uploading artifacts for failed job|Cleaning up (?:project directory|file based))/;
const SAYS_ERROR = /error|exception|fatal|fail|ERR!|not found|denied|killed/i;
const SAYS_ONLY_THAT =
  /Job failed: (?:exit|command terminated)|Process completed with exit code|^npm (?:error|ERR!) A complete log/;

/** The lines before the job's end, without the runner's own clean-up. The message is the last one that names a fault. */
function logTail(log: string): TestError | undefined {
  const all = log
    .split('\n')
    .map((line) =>
      plainText(
        line
          .slice(0, 4 * TAIL.lineLength)
          .replace(LINE_PREFIX, '')
          .replace(SECTION_MARK, ''),
      ).trimEnd(),
    )
    .filter(Boolean);
  const failedAt = all.findLastIndex((line) => line.startsWith('##[error]'));
  const cleanUp = all.findIndex((line) => GITLAB_CLEAN_UP.test(line));
  const telling =
    failedAt >= 0 ? all.slice(0, failedAt + 1) : cleanUp >= 0 ? [...all.slice(0, cleanUp), all.at(-1)!] : all;
  // A line is cut between words: half a secret would get past masking.
  const lines = telling
    .slice(-TAIL.lines)
    .map((line) => line.replace(/^##\[\w+\]/, ''))
    .map((line) =>
      line.length > TAIL.lineLength ? `${line.slice(0, Math.max(0, line.lastIndexOf(' ', TAIL.lineLength)))}…` : line,
    );
  const message = lines.findLast((line) => SAYS_ERROR.test(line) && !SAYS_ONLY_THAT.test(line)) ?? lines.at(-1);
  while (lines.join('\n').length > 8_000) lines.shift();
  return message === undefined ? undefined : { message: message.trim(), stack: lines.join('\n') };
}
