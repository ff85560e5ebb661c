import { FAILED, FLAKY, PASSED, type Failure, type History } from '../history.js';
import type { Chances } from './findings.js';
import { fileName } from './frames.js';
import { entry } from './grouping.js';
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
  /** Run alone, it failed where the full run had passed, or in another way. */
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
  /** Set by judging. */
  chances: Chances;
}

const UNJUDGED: Chances = { regression: 0, flaky: 0, outage: 0 };
const passes = (status: number | undefined): boolean => status === PASSED || status === FLAKY;

export const onsetOf = (streak: Streak): number => streak.hits[0]!.at;
export const lastHit = (streak: Streak): Hit => streak.hits.at(-1)!;

export function tracksOf(history: History, timeline: Timeline): Track[] {
  const tracks = gridOf(history);
  const symptoms = symptomsOf(history.runs);
  const homeLines = new Map(
    timeline.lines.filter(({ role }) => role === 'home').map((line) => [line.environment, line]),
  );
  for (const track of tracks) {
    const lastPassOfCode = new Map<number, number>();
    for (let at = 0; at < track.statuses.length; at++) {
      if (passes(track.statuses[at])) lastPassOfCode.set(timeline.codes[at]!, at);
    }
    const wayOf = ({ error }: Failure): Way => wayFor(track, signatureOf(error), symptoms);
    const passOnCode = (at: number): number | undefined => lastPassOfCode.get(timeline.codes[at]!);
    for (const line of timeline.lines) follow(track, line, homeLines.get(line.environment), wayOf, passOnCode);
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
    if (way.symptom === symptom) return way;
    if (top?.line && top.line === known?.line && readAlike(way.signature.pattern, signature.pattern)) return way;
  }
  ways.push({ symptom, signature });
  return ways.at(-1)!;
}

function readAlike(first: string, second: string): boolean {
  const [a, b] = [new Set(wordsOf(first)), new Set(wordsOf(second))];
  return [...a].filter((word) => b.has(word)).length >= LEAST_SHARED_WORDS * Math.max(a.size, b.size);
}

function follow(
  track: Track,
  line: Line,
  homeLine: Line | undefined,
  wayOf: (failure: Failure) => Way,
  passOnCode: (at: number) => number | undefined,
): void {
  const { statuses, failures } = track;
  let open: Map<Way, Streak> | undefined;
  let lastGood: number | undefined;
  const passAt = (at: number): void => {
    if (open) for (const streak of open.values()) streak.endedAt = at;
    open = undefined;
    lastGood = at;
  };

  for (const step of line.steps) {
    if (statuses[step.at] === PASSED) passAt(step.at);
    if (step.repeats.length === 0 && statuses[step.at]! <= PASSED) continue;
    const at = firstExecution(step, statuses);
    if (at === undefined) continue;
    const failure = failures.get(at);
    if (!failure) {
      passAt(at);
      if (step.repeats.some((repeat) => statuses[repeat] === FAILED)) track.failsAlone = true;
      continue;
    }

    const way = wayOf(failure);
    const pass = passOnCode(at);
    open ??= new Map();
    // What was shown of the old code says nothing of the new.
    if (pass === undefined && open.get(way)?.sameCodePass) {
      open.get(way)!.endedAt = at;
      open.delete(way);
    }
    const streak = entry(open, way, () => {
      const before = lastGood ?? homeLine?.steps.findLast((home) => home.at < at && passes(statuses[home.at]))?.at;
      track.streaks.push({ track, way, line, hits: [], repeats: 0, lastGood: before, chances: UNJUDGED });
      return track.streaks.at(-1)!;
    });
    streak.hits.push({ at, failure });
    streak.repeats += Math.max(0, failure.failedAttempts - 1);
    if (pass !== undefined) streak.sameCodePass = pass < onsetOf(streak) ? 'earlier' : 'later';
    if (statuses[at] === FLAKY) {
      streak.sameCodePass = 'retry';
      passAt(at);
      continue;
    }
    for (const repeat of step.repeats) {
      if (repeat <= at) continue;
      if (passes(statuses[repeat])) {
        streak.sameCodePass = pass === undefined && statuses[repeat] === PASSED ? 'presumed' : 'rerun';
        passAt(repeat);
        break;
      }
      const again = failures.get(repeat);
      if (again && wayOf(again) === way) streak.repeats += again.failedAttempts;
      else if (again) track.failsAlone = true;
    }
  }
}

/** The step's own run, or where that skipped the test, the first repeat that it passed. */
function firstExecution({ at, repeats }: Step, statuses: Uint8Array): number | undefined {
  return statuses[at] === FAILED || passes(statuses[at]) ? at : repeats.find((repeat) => statuses[repeat] === PASSED);
}
