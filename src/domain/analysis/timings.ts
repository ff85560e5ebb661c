import { PASSED, type History, type PackedRun } from '../history.js';
import { refOf } from '../run.js';
import { findRise } from './change-point.js';
import type { SlowDown, SlowTest, Timings } from './findings.js';
import { groupsOf } from './grouping.js';
import { discoveries, median, rounded, sumOf } from './statistics.js';
import { environmentOf } from './timeline.js';

/** Runs on each side of a change. */
const LEAST_RUNS = 4;
const LEAST_FACTOR = 1.15;
/** Less is within the noise of timers and schedulers. */
const LEAST_ADDED_MS = 20;
const FALSE_DISCOVERY_RATE = 0.01;
const RECENT_PASSES = 5;
/** With fewer tests, a run's pace cannot be told from one test's slow-down. */
const PACE_TESTS = { least: 5, most: 200 };

/** `history` holds one branch's full runs. Each environment is timed apart. */
export function timingsOf(history: History): Timings {
  const runs = history.runs.filter(({ tests }) => tests.length > 0);
  const lines = groupsOf(runs.toReversed(), ({ run }) => environmentOf(run)).map((line) => line.reverse());
  const found = lines.map((line) => slowDownsOf(history, line));
  const once = (slowDowns: SlowDown[]): SlowDown[] =>
    groupsOf(slowDowns.sort(byTimeAdded), ({ id }) => id).map(([worst]) => worst!);
  return {
    slowest: slowestOf(history, lines[0] ?? []),
    degrading: once(found.flatMap(({ degrading }) => degrading)),
    slowerSuites: once(found.flatMap(({ slowerSuites }) => slowerSuites)),
  };
}

export function byTimeAdded(a: SlowDown, b: SlowDown): number {
  return b.afterMs - b.beforeMs - (a.afterMs - a.beforeMs);
}

/** The tests of the latest run. One that has not passed lately is timed by that run. */
function slowestOf({ suite, tests }: History, runs: readonly PackedRun[]): SlowTest[] {
  const latest = runs.at(-1);
  if (!latest) return [];
  const counts = new Uint8Array(tests.size);
  const recent = new Float32Array(tests.size * RECENT_PASSES);
  for (const run of runs.slice(-2 * RECENT_PASSES).reverse()) {
    for (let i = 0; i < run.tests.length; i++) {
      const test = run.tests[i]!;
      if (run.statuses[i] !== PASSED || counts[test] === RECENT_PASSES) continue;
      // Kept in order, so that the median is at hand.
      let place = test * RECENT_PASSES + counts[test]!++;
      for (; place > test * RECENT_PASSES && recent[place - 1]! > run.durations[i]!; place--)
        recent[place] = recent[place - 1]!;
      recent[place] = run.durations[i]!;
    }
  }
  const usual = latest.durations.map((own, i) => {
    const [start, count] = [latest.tests[i]! * RECENT_PASSES, counts[latest.tests[i]!]!];
    return count === 0 ? own : (recent[start + ((count - 1) >> 1)]! + recent[start + (count >> 1)]!) / 2;
  });
  const total = sumOf(usual, (ms) => ms);
  return [...usual.keys()]
    .filter((i) => usual[i]! > 0)
    .sort((a, b) => usual[b]! - usual[a]!)
    .map((i) => ({
      id: tests.idOf(latest.tests[i]!),
      suite,
      durationMs: rounded(usual[i]!, 1),
      share: rounded(usual[i]! / total, 4),
    }));
}

const logarithms = new WeakMap<PackedRun, Float32Array>();

/** Log milliseconds by test number; NaN unless it passed, since a failure's time says little. */
function logDurations(run: PackedRun): Float32Array {
  return logarithms.getOrInsertComputed(run, () => {
    const { tests, statuses, durations } = run;
    let size = 0;
    for (let i = 0; i < tests.length; i++) if (tests[i]! >= size) size = tests[i]! + 1;
    const logs = new Float32Array(size).fill(NaN);
    for (let i = 0; i < tests.length; i++)
      if (statuses[i] === PASSED) logs[tests[i]!] = Math.log(Math.max(1, durations[i]!));
    return logs;
  });
}

function slowDownsOf(history: History, runs: readonly PackedRun[]): Omit<Timings, 'slowest'> {
  if (runs.length < 2 * LEAST_RUNS) return { degrading: [], slowerSuites: [] };
  const { suite, tests } = history;
  const columns = runs.map(logDurations);
  const current = runs.at(-1)!.tests;
  const paces = pacesOf(columns, current);
  const slowDown = (id: string, values: number[], places: number[], scale = 1): (SlowDown & { p: number })[] => {
    const rise = findRise(values, LEAST_RUNS);
    if (!rise) return [];
    const levelOf = (from: number, to?: number): number => scale * Math.exp(median(values.slice(from, to)));
    const [before, after, lately] = [levelOf(0, rise.at), levelOf(rise.at), levelOf(-LEAST_RUNS)];
    // One that has recovered is no longer degrading.
    if (after < before * LEAST_FACTOR || after < before + LEAST_ADDED_MS || lately * lately < before * after) return [];
    const since = refOf(runs[places[rise.at]!]!.run);
    return [
      {
        id,
        suite,
        since,
        beforeMs: Math.round(before),
        afterMs: Math.round(after),
        factor: rounded(after / before, 2),
        p: rise.p,
      },
    ];
  };
  const kept = (found: (SlowDown & { p: number })[], tested: number): SlowDown[] =>
    discoveries(found, tested, FALSE_DISCOVERY_RATE).map(({ p: _p, ...finding }) => finding);

  const found = candidatesOf(columns, paces, current, tests.size).flatMap((test) => {
    const places = [...columns.keys()].filter((at) => columns[at]![test]! >= 0);
    return slowDown(
      tests.idOf(test),
      places.map((at) => columns[at]![test]! - paces[at]!),
      places,
    );
  });
  const lastTotal = sumOf(runs.at(-1)!.durations, (ms) => ms) / Math.exp(paces.at(-1)!);
  return {
    degrading: kept(found, current.length),
    slowerSuites: kept(slowDown(suite, paces, [...paces.keys()], lastTotal), 1),
  };
}

/** How much slower than usual each run was, as a logarithm: the median over a sample of the longer tests. */
function pacesOf(columns: readonly Float32Array[], tests: Uint32Array): number[] {
  const stride = Math.ceil(tests.length / PACE_TESTS.most);
  const sample: { test: number; usual: number }[] = [];
  for (let i = 0; i < tests.length; i += stride) {
    const logs = columns.map((column) => column[tests[i]!]!).filter((log) => log >= 0);
    const usual = logs.length > 0 ? median(logs) : 0;
    if (usual > Math.log(LEAST_ADDED_MS)) sample.push({ test: tests[i]!, usual });
  }
  return columns.map((column) => {
    const offsets = sample.map(({ test, usual }) => column[test]! - usual).filter((offset) => !Number.isNaN(offset));
    return offsets.length >= PACE_TESTS.least ? median(offsets) : 0;
  });
}

/** Spares most tests the sorting: a slowed test's later runs are well above its earlier ones, on average, somewhere. */
function candidatesOf(
  columns: readonly Float32Array[],
  paces: readonly number[],
  tests: Uint32Array,
  size: number,
): number[] {
  const [sums, counts] = [new Float32Array(size), new Float32Array(size)];
  const [earlySums, earlyCounts, clearest] = [new Float32Array(size), new Float32Array(size), new Float32Array(size)];
  const rises = new Float32Array(size);
  columns.forEach((column, at) => {
    const pace = paces[at]!;
    for (let test = 0; test < column.length; test++) {
      if (!(column[test]! >= 0)) continue;
      sums[test]! += column[test]! - pace;
      counts[test]!++;
    }
  });
  columns.forEach((column, at) => {
    const pace = paces[at]!;
    for (let test = 0; test < column.length; test++) {
      if (!(column[test]! >= 0)) continue;
      const sum = (earlySums[test]! += column[test]! - pace);
      const early = ++earlyCounts[test]!;
      const late = counts[test]! - early;
      if (early < LEAST_RUNS || late < LEAST_RUNS) continue;
      const rise = (sums[test]! - sum) / late - sum / early;
      const clarity = rise * Math.abs(rise) * early * late;
      if (clarity > clearest[test]!) {
        clearest[test] = clarity;
        rises[test] = rise;
      }
    }
  });
  return [...tests].filter((test) => rises[test]! >= Math.log(LEAST_FACTOR));
}
