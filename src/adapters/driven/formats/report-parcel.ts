import type { Report } from '../../../domain/report.js';
import { hasExtras, isSamePlace, type TestCase } from '../../../domain/test-case.js';

/** A report on its way between threads. Cloning an object for each test would cost as much as parsing it. */
export interface Parcel extends Omit<Report, 'cases'> {
  /** One on each line: `tidyName` leaves no line break in them. */
  readonly names: string;
  readonly durations: Float64Array;
  /** By place in the report, the cases that are more than a pass beside the case before them. */
  readonly whole: ReadonlyMap<number, TestCase>;
  readonly lines: Float64Array;
}

export function toParcel({ cases, ...report }: Report): Parcel {
  const [durations, lines] = [new Float64Array(cases.length), new Float64Array(cases.length)];
  const whole = new Map<number, TestCase>();
  const names = cases.map((test, i) => {
    durations[i] = test.durationMs;
    lines[i] = test.line ?? 0;
    if (i === 0 || test.status !== 'passed' || hasExtras(test) || !isSamePlace(test, cases[i - 1]!)) whole.set(i, test);
    return test.name;
  });
  return { ...report, names: names.join('\n'), durations, lines, whole };
}

/** Runs mostly repeat their names, and later steps compare the very same strings faster. */
let last = { names: '', list: [''] };

export function fromParcel({ names, durations, lines, whole, ...report }: Parcel): Report {
  let [classname, group, project, file]: [string, string, string?, string?] = ['', ''];
  if (names !== last.names) last = { names, list: names.split('\n') };
  const cases = last.list.slice(0, durations.length).map((name, i): TestCase => {
    const given = whole.get(i);
    if (given) ({ classname, group, project, file } = given);
    if (given && hasExtras(given)) return given;
    const status = given?.status ?? 'passed';
    return { classname, name, group, project, file, line: lines[i] || undefined, status, durationMs: durations[i]! };
  });
  return { ...report, cases };
}
