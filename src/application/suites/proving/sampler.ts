import { isAbsolute } from 'node:path';
import { failsInKnownWay, fingerprint, headline } from '../../../domain/analysis/signature.js';
import type { Suite } from '../../../domain/suite.js';
import type { TestResult } from '../../../domain/test-case.js';
import { clip, firstLine, plural, shortCommit } from '../../../domain/text.js';
import type { Worktree } from '../../../ports/worktrees.js';
import type { Call } from '../../operation.js';
import type { SuiteRun, SuiteService } from '../running/suite-service.js';
import type { Sample } from './bisection.js';

export interface Step {
  readonly commit: string;
  readonly results: Sample[];
  note?: string;
}

interface Trial {
  readonly suites: SuiteService;
  readonly suite: Suite;
  readonly profile?: string;
  readonly test: TestResult;
  readonly fingerprints: readonly string[];
  readonly worktree: Worktree;
  readonly call: Call;
}

/** Runs the test at commits, and keeps a step for each. The first commit that it is given must be the bad one. */
export function sampler({ suites, suite, profile, test, fingerprints, worktree, call }: Trial): {
  steps: Map<string, Step>;
  sample(commit: string, left?: number): Promise<Sample>;
} {
  const steps = new Map<string, Step>();
  const known = [...fingerprints];
  const options = { cwd: worktree.dir, profile, save: false };
  const quietly = { ...call, progress: () => {} };
  let checkedOut: string | undefined;
  let withFile = false;
  let fileShowsPresence = false;

  function sampleOf({ executed, record }: SuiteRun): [Sample, string?] {
    const { status, error } = executed.get(test.id) ?? {};
    if (status === 'failed') return failsInKnownWay(test.id, error!, known) ? ['fail'] : ['other', headline(error!)];
    if (status) return ['pass'];
    const { problems, totals } = record.run;
    const skipped = record.results.some(({ id }) => id === test.id);
    if (!skipped && problems.length === 0 && totals.failed === 0) return ['absent'];
    const why = skipped ? 'The test was skipped.' : (problems[0]?.message ?? 'The test did not load.');
    return ['untestable', why];
  }

  async function runAt(commit: string): Promise<[Sample, string?]> {
    const isBad = steps.size === 0;
    if (commit !== checkedOut) {
      await worktree.checkOut((checkedOut = commit));
      const hasFile = test.file !== undefined && !isAbsolute(test.file) && worktree.has(test.file);
      fileShowsPresence ||= isBad && hasFile;
      if (!worktree.has('.') || (fileShowsPresence && !hasFile)) return ['absent'];
      const setUp = await suites.setUp(suite, options, call);
      if (setUp?.ok === false)
        return ['untestable', `The set-up command failed: ${setUp.output.trimEnd().split('\n').at(-1)}`];
    }
    const run = (): Promise<SuiteRun> =>
      suites.run(suite, { ...options, [withFile ? 'filesOf' : 'tests']: [test] }, quietly);
    let result = await run();
    if (isBad && sampleOf(result)[0] !== 'fail') {
      // It may need the tests before it, to fail at all or to fail as it did.
      withFile = true;
      result = await run();
      const error = result.executed.get(test.id)?.error;
      if (error && sampleOf(result)[0] === 'other' && test.error && headline(error) === headline(test.error))
        known.push(fingerprint(test.id, error));
    }
    return sampleOf(result);
  }

  return {
    steps,
    async sample(commit, left) {
      call.progress({
        message: `Testing ${shortCommit(commit)}${left ? `, ${plural(left, 'suspect')} left` : ''}`,
        done: steps.size,
      });
      const [sample, note] = await runAt(commit);
      call.signal.throwIfAborted();
      const step = steps.get(commit) ?? { commit: shortCommit(commit), results: [] };
      step.results.push(sample);
      if (note) step.note = clip(firstLine(note), 200);
      steps.set(commit, step);
      return sample;
    },
  };
}
