import type { Report } from '../../../domain/report.js';
import { hasExtras, isSamePlace, type TestCase } from '../../../domain/test-case.js';
import { Vocabulary } from './vocabulary.js';

/**
 * A report on its way between threads. Cloning an object for each test would cost as much as parsing it. Names travel
 * once, as words that both sides then know by number, so later steps compare them by address.
 */
export interface Parcel extends Omit<Report, 'cases'> {
  /** Whether the words start again from number 0. */
  readonly forgets: boolean;
  readonly newWords: readonly string[];
  /** Wherever the place changes: that case's position, then its class, group, project and file. */
  readonly places: Int32Array;
  readonly names: Int32Array;
  /** For each case its duration, then its line. */
  readonly numbers: Float64Array;
  /** For the cases that are more than a pass. */
  readonly extras: readonly Extras[];
}

type Extras = ReturnType<typeof extrasOf>;

/** A list, since cloning would spell out an object's keys each time. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- it is the source of the type
function extrasOf(
  position: number,
  { status, error, attempts, output, attachments, skipReason, tags, selector }: TestCase,
) {
  return [position, status, error, attempts, output, attachments, skipReason, tags, selector] as const;
}

const NO_WORD = -1;
const PLACE_LENGTH = 5;

export function createPacker(): (report: Report) => Parcel {
  let known = new Vocabulary();
  return ({ cases, ...report }) => {
    const forgets = known.isFull;
    if (forgets) known = new Vocabulary();
    const sent = known.words.length;
    const columns = columnsOf(cases, known);
    return { ...report, ...columns, forgets, newWords: known.words.slice(sent) };
  };
}

type Columns = Pick<Parcel, 'places' | 'names' | 'numbers' | 'extras'>;

function columnsOf(cases: readonly TestCase[], known: Vocabulary): Columns {
  const places: number[] = [];
  const names = new Int32Array(cases.length);
  const numbers = new Float64Array(2 * cases.length);
  const extras: Extras[] = [];
  const moves: number[] = [];
  // V8 compiles a callback once, and a long loop several times over.
  cases.forEach((test, i) => {
    if (i === 0 || !isSamePlace(test, cases[i - 1]!)) moves.push(i);
    names[i] = known.numberOf(test.name);
    numbers[2 * i] = test.durationMs;
    numbers[2 * i + 1] = test.line ?? 0;
    if (test.status !== 'passed' || hasExtras(test)) extras.push(extrasOf(i, test));
  });
  const numberOf = (text?: string): number => (text === undefined ? NO_WORD : known.numberOf(text));
  for (const i of moves) {
    const { classname, group, project, file } = cases[i]!;
    places.push(i, numberOf(classname), numberOf(group), numberOf(project), numberOf(file));
  }
  return { places: new Int32Array(places), names, numbers, extras };
}

/** Takes every parcel of one packer, in order. Each report is built only when it is asked for. */
export function createUnpacker(): (parcel: Parcel) => () => Report {
  let known: string[] = [];
  return ({ forgets, newWords, places, names, numbers, extras, ...report }) => {
    if (forgets) known = [];
    const words = known;
    for (const word of newWords) words.push(word);
    return () => {
      const cases = asPasses(places, names, numbers, words);
      for (const [i, status, error, attempts, output, attachments, skipReason, tags, selector] of extras)
        cases[i] = { ...cases[i]!, status, error, attempts, output, attachments, skipReason, tags, selector };
      return { ...report, cases };
    };
  };
}

function asPasses(places: Int32Array, names: Int32Array, numbers: Float64Array, words: readonly string[]): TestCase[] {
  const cases: TestCase[] = [];
  const wordAt = (at: number): string | undefined => (places[at] === NO_WORD ? undefined : words[places[at]!]);
  for (let at = 0; at < places.length; at += PLACE_LENGTH) {
    const [classname, group, project, file] = [wordAt(at + 1)!, wordAt(at + 2)!, wordAt(at + 3), wordAt(at + 4)];
    const pass: TestCase = {
      classname,
      name: '',
      group,
      project,
      file,
      line: undefined,
      status: 'passed',
      durationMs: 0,
    };
    const end = at + PLACE_LENGTH < places.length ? places[at + PLACE_LENGTH]! : names.length;
    for (let i = places[at]!; i < end; i++) {
      // V8 would take the objects of a full literal for long-lived, and free them late.
      cases.push({
        ...pass,
        name: words[names[i]!]!,
        line: numbers[2 * i + 1] || undefined,
        durationMs: numbers[2 * i]!,
      });
    }
  }
  return cases;
}
