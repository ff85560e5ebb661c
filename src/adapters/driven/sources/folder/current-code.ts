import { metadataOf } from '../../../../domain/intake/grouping.js';
import type { TestRun } from '../../../../domain/run.js';
import type { Git, LastChanges } from '../../../../ports/git.js';
import type { CiJob } from '../../../../ports/report-source.js';

import type { Read } from './reading.js';

/** With neither a pipeline's start nor a commit's date to go by, a CI job's reports are at most this old. */
const LONGEST_PIPELINE_MS = 24 * 3_600_000;
/** Reports give their start in whole seconds. */
const ROUNDING_MS = 1_000;

/** The code that is checked out, if the reports can only have come from it. */
export type CurrentCode = (
  files: readonly Read[],
) => Promise<Pick<TestRun, 'commit' | 'dirty' | 'branch' | 'build' | 'url'> | undefined>;

/** Asks git once at most. `outputs` gives the report files and folders, which are not changes to the code. */
export function currentCode(
  git: Git,
  root: string,
  job: CiJob | undefined,
  outputs: () => readonly string[],
): CurrentCode {
  let changes: Promise<LastChanges | undefined> | undefined;
  let state: ReturnType<Git['state']> | undefined;
  return async (files) => {
    const last = await (changes ??= git.lastChanges(root, outputs()));
    const stated = metadataOf(files).startedAt ?? files[0]!.named.date;
    // A timestamp without a zone was read as UTC, but may be this machine's local time.
    const start = stated && stated + ROUNDING_MS + Math.max(0, new Date(stated).getTimezoneOffset() * 60_000);
    const isAfter = (started: number, written: number): boolean =>
      (start ?? Infinity) >= started &&
      files.every(({ file }) => file.modifiedAt > written && !last?.tracks(file.path));

    if (job?.commit) {
      // An earlier job of the pipeline may have made the reports, before this job's checkout.
      const since = job.since ?? last?.committedAt ?? Date.now() - LONGEST_PIPELINE_MS;
      const { commit, branch, build, url } = job;
      return isAfter(since, job.since ?? last?.movedAt ?? since) ? { commit, branch, build, url } : undefined;
    }
    const since = last && Math.max(last.movedAt, last.editedAt);
    return since && isAfter(since, since) ? (state ??= git.state(root, outputs())) : undefined;
  };
}
