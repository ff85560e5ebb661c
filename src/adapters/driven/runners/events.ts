import { createReadStream, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { groupsOf } from '../../../domain/analysis/grouping.js';
import type { TestCase, TestError } from '../../../domain/test-case.js';
import type { Progress } from '../../../ports/work.js';
import { errorOf, fold, testCase } from '../formats/cases.js';
import { Findings } from '../formats/findings.js';
import { ATTACHMENT_MARKER } from '../formats/strings.js';
import type { Collected, Launched } from './driver.js';

/** One line of the file that a runner plugin appends to as the run goes. */
export interface RunEvent {
  readonly total?: number;
  /** A test has ended for good, with this status. */
  readonly ended?: string;
  /** Attempts with the same key are one test. */
  readonly attempt?: Omit<TestCase, 'group'> & { readonly key: string; readonly group?: string };
  /** Starts a sentence about a failure outside any test. */
  readonly problem?: string;
  readonly error?: TestError;
  /** The options of the project's jest-junit. */
  readonly naming?: Readonly<Record<string, unknown>>;
  /** The runner reached its end. */
  readonly finished?: boolean;
}

/** Reads a growing events file. Each `catchUp` takes in the whole lines that are new. */
export function followEvents(path: string): { events: readonly RunEvent[]; catchUp(): Promise<void> } {
  const events: RunEvent[] = [];
  let offset = 0;
  let reading = Promise.resolve();
  async function read(): Promise<void> {
    if (!existsSync(path)) return;
    const fresh = Buffer.concat(await createReadStream(path, { start: offset }).toArray());
    for (let start = 0, end; (end = fresh.indexOf('\n', start)) >= 0; start = end + 1) {
      offset += end + 1 - start;
      try {
        events.push(JSON.parse(fresh.toString('utf8', start, end)) as RunEvent);
      } catch {
        events.push({ problem: 'A result could not be read' });
      }
    }
  }
  return { events, catchUp: () => (reading = reading.then(read)) };
}

export function progressOf(suite: string, events: readonly RunEvent[], counted: number): Progress {
  if (counted > 0) return { message: `Running ${suite}: ${counted} done`, done: counted };
  const done = events.filter(({ ended }) => ended).length;
  const failed = events.filter(({ ended }) => ended === 'failed').length;
  const total = events.findLast((event) => event.total)?.total;
  if (done === 0) return { message: `Running ${suite}` };
  return { message: `Running ${suite}: ${done}${total ? ` of ${total}` : ''} done, ${failed} failed`, done, total };
}

/** The results of a runner whose plugin reports each attempt. Those of an interrupted run are kept. */
export function collectEvents(runner: string, cwd: string, { events, ...result }: Launched): Collected {
  if (events.length === 0) return { ...result, reports: [] };
  const out = new Findings(runner);
  const attempts = events.flatMap(({ attempt }) => attempt ?? []);
  for (const tries of groupsOf(attempts, ({ key }) => key)) out.add(fold(tries.map((each) => caseOf(each, cwd, out))));
  for (const { problem, error } of events) if (problem) out.failure(problem, tidied(error));
  if (result.ending.kind === 'exited' && !events.some(({ finished }) => finished)) {
    out.problem('crashed', `${runner} stopped before the end of the run, with exit code ${result.ending.code}.`);
  }

  return { ...result, reports: [out.report()] };
}

function caseOf(attempt: NonNullable<RunEvent['attempt']>, cwd: string, out: Findings): TestCase {
  const marked = [...(attempt.output ?? '').matchAll(ATTACHMENT_MARKER)].map((match) => ({
    name: '',
    path: match[1]!.trim(),
    contentType: '',
  }));
  return testCase({
    ...attempt,
    group: attempt.group ?? attempt.file ?? attempt.classname,
    error: tidied(attempt.error),
    attachments: [...(attempt.attachments ?? []), ...marked].map(({ name, path = '', contentType }) =>
      out.attachment(name, path && resolve(cwd, path), contentType),
    ),
  });
}

function tidied(error: TestError | undefined): TestError | undefined {
  return error && errorOf(error.message, error.stack, error.type);
}
