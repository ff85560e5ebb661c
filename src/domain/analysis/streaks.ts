import { FAILED, FLAKY, PASSED, type Failure, type History } from '../history.js';
import { fileName } from './frames.js';
import { signatureOf, wordsOf, type Signature } from './signature.js';
import { symptomsOf } from './symptoms.js';
import type { Line, Step, Timeline } from './timeline.js';

/** A test that failed at least once in the history. Arrays have an entry for each run. */
export interface Track {
  readonly test: number;
  readonly id: string;
  /** 0 where the run lacks the test. */
  readonly statuses: Uint8Array;
  readonly durations: Float32Array;
  readonly failures: Map<number, Failure>;
  readonly ways: Way[];
  streaks: Streak[];
  /** When last run alone, it failed although the full run of that code had passed it. */
  failsAlone: boolean;
}

/** One of the ways in which a test fails. */
export interface Way {
  readonly symptom: string;
  readonly signature: Signature;
}

export interface Hit {
  readonly at: number;
  readonly failure: Failure;
}

/** One test failing in one way on one line, with no pass in between. Skips, gaps and other errors do not end it. */
export interface Streak {
  readonly track: Track;
  readonly way: Way;
  readonly line: Line;
  /** One for each step that failed. */
  readonly hits: Hit[];
  /** Failed retries and reruns. */
  repeats: number;
  /** The run of the last pass before it: on this line, or else on the home line. */
  readonly lastGood?: number;
  /** The run of the pass that ended it. */
  endedAt?: number;
  /** How the test passed on the very code that it failed on. A `presumed` pass is a rerun with no commit recorded. */
  sameCodePass?: 'earlier' | 'later' | 'retry' | 'rerun' | 'presumed';
  /** Its latest rerun failed in another way, and so shows nothing. */
  differsAlone: boolean;
}

const passes = (status: number | undefined): boolean => status === PASSED || status === FLAKY;

export const onsetOf = (streak: Streak): number => streak.hits[0]!.at;
export const lastHit = (streak: Streak): Hit => streak.hits.at(-1)!;

export function tracksOf(history: History, timeline: Timeline): Track[] {
  const tracks = gridOf(history);
  const symptoms = symptomsOf(history.runs);
  const homeLines = new Map(
    timeline.lines.filter(({ role }) => role === 'home').map((line) => [line.environment, line]),
  );
  const lastPassOfCode = new Int32Array(history.runs.length);
  for (const track of tracks) {
    lastPassOfCode.fill(-1);
    for (let at = 0; at < track.statuses.length; at++)
      if (passes(track.statuses[at])) lastPassOfCode[timeline.codes[at]!] = at;
    const wayOf = ({ error }: Failure): Way => wayFor(track, signatureOf(error), symptoms);
    const passOnCode = (at: number): number => lastPassOfCode[timeline.codes[at]!]!;
    for (const line of timeline.lines)
      follow(track, line, { homeLine: homeLines.get(line.environment), wayOf, passOnCode });
  }
  return tracks;
}

function gridOf({ runs, tests }: History): Track[] {
  const rows = new Int32Array(tests.size).fill(-1);
  const failing: number[] = [];
  for (const { failures } of runs) {
    for (const { test } of failures) if (rows[test]! < 0) rows[test] = failing.push(test) - 1;
  }
  const width = runs.length;
  const statuses = new Uint8Array(failing.length * width);
  const durations = new Float32Array(failing.length * width);
  const tracks = failing.map((test, row): Track => ({
    test,
    id: tests.idOf(test),
    statuses: statuses.subarray(row * width, (row + 1) * width),
    durations: durations.subarray(row * width, (row + 1) * width),
    failures: new Map(),
    ways: [],
    streaks: [],
    failsAlone: false,
  }));
  runs.forEach((run, at) => {
    for (let i = 0; i < run.tests.length; i++) {
      const row = rows[run.tests[i]!]!;
      if (row < 0) continue;
      statuses[row * width + at] = run.statuses[i]!;
      durations[row * width + at] = run.durations[i]!;
    }
    for (const failure of run.failures) tracks[rows[failure.test]!]!.failures.set(at, failure);
  });
  return tracks;
}

const RECENT_WAYS = 16;
const LEAST_SHARED_WORDS = 0.75;

function wayFor({ ways }: Track, signature: Signature, symptoms: ReadonlyMap<string, string>): Way {
  const symptom = symptoms.get(signature.pattern)!;
  const { top } = signature;
  for (let i = ways.length - 1; i >= 0 && i >= ways.length - RECENT_WAYS; i--) {
    const way = ways[i]!;
    const known = way.signature.top;
    if (way.signature === signature) return way;
    if (top && known && top.file !== known.file && fileName(top.file) !== fileName(known.file)) continue;
    // "expected 1 to be 2" from another line is another check, or else the file was edited: neither is the known way.
    if (isBareCheck(signature) && top?.line && known?.line && top.line !== known.line) continue;
    if (way.symptom === symptom) return way;
    if (top?.line && top.line === known?.line && readAlike(way.signature.pattern, signature.pattern)) return way;
  }
  ways.push({ symptom, signature });
  return ways.at(-1)!;
}

function isBareCheck({ generic, kind }: Signature): boolean {
  return generic && kind === 'assertion';
}

function readAlike(first: string, second: string): boolean {
  const [a, b] = [new Set(wordsOf(first)), new Set(wordsOf(second))];
  return a.intersection(b).size >= LEAST_SHARED_WORDS * Math.max(a.size, b.size);
}

interface Lookups {
  readonly homeLine: Line | undefined;
  wayOf(failure: Failure): Way;
  /** The last run in which the test passed on the code of this one, or -1. */
  passOnCode(at: number): number;
}

/** Adds the test's streaks on one line to its track. */
function follow(track: Track, line: Line, { homeLine, wayOf, passOnCode }: Lookups): void {
  const { statuses, failures } = track;
  const open = new Map<Way, Streak>();
  let lastGood: number | undefined;

  function pass(at: number): void {
    lastGood = at;
    if (open.size === 0) return;
    for (const streak of open.values()) streak.endedAt = at;
    open.clear();
  }

  function fail(at: number, failure: Failure): Streak {
    const way = wayOf(failure);
    const sameCode = passOnCode(at);
    let streak = open.get(way);
    // What was shown of the old code says nothing of the new.
    if (streak?.sameCodePass && sameCode < 0) {
      streak.endedAt = at;
      streak = undefined;
    }
    if (!streak) {
      const before = lastGood ?? homeLine?.steps.findLast((home) => home.at < at && passes(statuses[home.at]))?.at;
      streak = {
        track,
        way,
        line,
        hits: [],
        repeats: 0,
        lastGood: before,
        differsAlone: false,
        endedAt: undefined,
        sameCodePass: undefined,
      };
      open.set(way, streak);
      track.streaks.push(streak);
    }
    streak.hits.push({ at, failure });
    streak.repeats += Math.max(0, failure.failedAttempts - 1);
    if (sameCode >= 0) streak.sameCodePass = sameCode < onsetOf(streak) ? 'earlier' : 'later';
    if (failure.status === 'flaky') {
      streak.sameCodePass = 'retry';
      pass(at);
    }
    return streak;
  }

  function followRepeats({ at: first, repeats }: Step): void {
    const executed = [first, ...repeats].filter((at) => statuses[at] === FAILED || passes(statuses[at]));
    let standing: Streak | undefined;
    let hasPassed = false;
    for (const at of executed) {
      const failure = failures.get(at);
      if (standing && passes(statuses[at])) {
        standing.sameCodePass = passOnCode(first) < 0 && !failure ? 'presumed' : 'rerun';
        standing = undefined;
        pass(at);
      } else if (standing) {
        standing.differsAlone = wayOf(failure!) !== standing.way;
        if (!standing.differsAlone) standing.repeats += failure!.failedAttempts;
      } else if (!failure) pass(at);
      else if (failure.status === 'flaky') fail(at, failure);
      else if (!hasPassed) standing = fail(at, failure);
      else {
        // A failure after a pass of the same code breaks nothing, so it leaves no streak open.
        fail(at, failure).sameCodePass ??= 'presumed';
        pass(lastGood!);
      }
      hasPassed ||= passes(statuses[at]);
    }
    if (statuses[first] === PASSED && executed.length > 1) {
      track.failsAlone = executed.slice(1).every((at) => statuses[at] === FAILED);
    }
  }

  for (const step of line.steps) {
    if (step.repeats.length > 0) followRepeats(step);
    else if (statuses[step.at] === PASSED) pass(step.at);
    else if (statuses[step.at] !== 0 && failures.has(step.at)) fail(step.at, failures.get(step.at)!);
  }
}
