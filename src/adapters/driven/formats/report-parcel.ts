import { entry } from '../../../domain/analysis/grouping.js';
import type { Report } from '../../../domain/report.js';
import { hasExtras, isSamePlace, type Place, type TestCase } from '../../../domain/test-case.js';
import { Vocabulary } from './vocabulary.js';

/**
 * A report on its way between threads. Cloning an object for each test would cost as much as parsing it. Names and
 * places travel once, as words that both sides then know by number, so later steps compare them by address.
 */
export interface Parcel extends Omit<Report, 'cases'> {
  /** Whether the words start again from number 0. */
  readonly forgets: boolean;
  readonly newWords: readonly string[];
  /** For each case its place, then its name. */
  readonly words: Uint32Array;
  /** For each case its duration, then its line. */
  readonly numbers: Float64Array;
  /** By position in the report, the cases that are more than a pass. */
  readonly whole: ReadonlyMap<number, TestCase>;
}

export function createPacker(): (report: Report) => Parcel {
  let known = new Vocabulary();
  return ({ cases, ...report }) => {
    const forgets = known.isFull;
    if (forgets) known = new Vocabulary();
    const sent = known.words.length;
    const [words, numbers] = [new Uint32Array(2 * cases.length), new Float64Array(2 * cases.length)];
    const whole = new Map<number, TestCase>();
    let place = 0;
    cases.forEach((test, i) => {
      if (i === 0 || !isSamePlace(test, cases[i - 1]!)) {
        const { classname, group, project, file } = test;
        place = known.numberOf(JSON.stringify({ classname, group, project, file }));
      }
      words[2 * i] = place;
      words[2 * i + 1] = known.numberOf(test.name);
      numbers[2 * i] = test.durationMs;
      numbers[2 * i + 1] = test.line ?? 0;
      if (test.status !== 'passed' || hasExtras(test)) whole.set(i, test);
    });
    return { ...report, forgets, newWords: known.words.slice(sent), words, numbers, whole };
  };
}

/** Takes every parcel of one packer, in order. Each report is built only when it is asked for. */
export function createUnpacker(): (parcel: Parcel) => () => Report {
  let dictionary: Dictionary = { words: [], places: new Map() };
  return ({ forgets, newWords, words, numbers, whole, ...report }) => {
    if (forgets) dictionary = { words: [], places: new Map() };
    const own = dictionary;
    for (const word of newWords) own.words.push(word);
    return () => {
      const cases = asPasses(words, numbers, own);
      for (const [i, test] of whole) cases[i] = test;
      return { ...report, cases };
    };
  };
}

interface Dictionary {
  readonly words: string[];
  readonly places: Map<number, Place>;
}

function asPasses(words: Uint32Array, numbers: Float64Array, dictionary: Dictionary): TestCase[] {
  const cases: TestCase[] = [];
  let place: Place | undefined;
  for (let i = 0; i < words.length; i += 2) {
    if (i === 0 || words[i] !== words[i - 2]) place = placeOf(words[i]!, dictionary);
    const { classname, group, project, file } = place!;
    const [name, durationMs, line] = [dictionary.words[words[i + 1]!]!, numbers[i]!, numbers[i + 1] || undefined];
    cases.push({ classname, name, group, project, file, line, status: 'passed', durationMs });
  }
  return cases;
}

function placeOf(word: number, { words, places }: Dictionary): Place {
  return entry(places, word, () => JSON.parse(words[word]!) as Place);
}
