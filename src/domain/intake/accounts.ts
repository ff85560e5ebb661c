import { baseId } from '../test-case.js';
import type { Piece } from './join-run.js';
import { foldRetry, isRed, repeatsTests } from './retries.js';

/** Whether `held` already shows each of the piece's results, if only as an earlier attempt. */
function shows(held: Piece, { report }: Piece): boolean {
  const known = new Set(held.report.cases.map((test) => `${test.status} ${baseId(test)}`));
  return report.cases.every(
    (test) =>
      test.status === 'skipped' || known.has(`${test.status} ${baseId(test)}`) || known.has(`flaky ${baseId(test)}`),
  );
}

/**
 * A build that its jobs import and a sync fetches has the same tests under other names, so one account of it stands.
 * The other adds only its news: a failure, or with `areRetries` a job that has passed since.
 */
export function withNews(standing: readonly Piece[], pieces: readonly Piece[], areRetries: boolean): Piece[] {
  let held = [...standing];
  const wasRed = held.some(({ report }) => isRed(report));
  for (const piece of pieces) {
    const { report } = piece;
    if (!isRed(report) && !areRetries) continue;
    // That a job's artifact is gone or says nothing is no news when the job imported its reports itself.
    const isSaid = wasRed || (!areRetries && report.problems.every(({ kind }) => kind === 'damaged'));
    if (report.cases.length === 0 && isSaid) continue;
    const rivals = held.filter((each) => repeatsTests(each.report, report));
    if (rivals.some((rival) => shows(rival, piece))) continue;
    const rival = rivals.find((each) => isRed(each.report)) ?? rivals[0];
    if (rival && areRetries) {
      const { digest, attempt, superseded } = rival;
      held[held.indexOf(rival)] = { ...foldRetry(rival, { ...piece, attempt }), digest, superseded };
    } else {
      const isItsJob = (each: Piece): boolean =>
        each.report.cases.length === 0 && `job ${report.file}`.startsWith(each.report.file.replace(/ \d+\/\d+$/, ''));
      held = [...held.filter((each) => !isItsJob(each)), { ...piece, interim: true }];
    }
  }
  return held;
}
