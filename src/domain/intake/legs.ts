import { baseId } from '../test-case.js';
import type { Piece } from './join-run.js';
import { PLATFORM } from './path-facts.js';
import { mostlyShared } from './retries.js';

/** Build numbers and hashes differ from run to run, so they cannot be part of a test's id. */
const CHANGEABLE = /^(?:\d{5,}|(?=[a-f]*\d)[\da-f]{7,})$/i;

const DEPLOYMENT = /^(?:staging|preprod|prod|production|uat|sandbox)$/i;
/** Matrices name Python by its version alone. */
const PYTHON = /^3\.(?:[6-9]|1\d)$/;

export function wordsOf(name: string): string[] {
  return name.replace(/\.[a-z]+$/i, '').match(/[\p{L}\d]+(?:\.\d+)*/gu) ?? [];
}

/** The systems, browsers, runtimes and deployments that a path names, such as "ubuntu node 20". */
export function platformOf(name: string): string {
  const words = wordsOf(name);
  const isVersion = (i: number): boolean => {
    const [before = '', word = '', after] = [words[i - 1], words[i], words[i + 1]];
    if (PYTHON.test(word)) return !/^(?:release|version|v)$/i.test(before);
    return /^\d{1,2}(?:\.\d+)*$/.test(word) && (PLATFORM.test(before) || after === 'x');
  };
  return words
    .filter((word, i) => PLATFORM.test(word) || DEPLOYMENT.test(word) || isVersion(i))
    .join(' ')
    .toLowerCase();
}

/**
 * Where several pieces of a run hold the same tests, as the legs of a matrix do, each leg's tests get the words that
 * tell its name from the others' as their project. A test that fails only on Windows then has a history of its own.
 */
export function nameLegs(pieces: readonly Piece[]): readonly Piece[] {
  if (pieces.length === 1) return pieces;
  const firstHolder = new Map<string, number>();
  const rivals = new Map<number, number[]>();
  pieces.forEach(({ report: { cases } }, i) => {
    const shared = new Map<number, number>();
    for (const testCase of cases) {
      const id = baseId(testCase);
      const holder = firstHolder.get(id);
      if (holder === undefined) firstHolder.set(id, i);
      else if (holder !== i) shared.set(holder, (shared.get(holder) ?? 0) + 1);
    }
    const repeats = [...shared.values()].reduce((sum, count) => sum + count, 0);
    const [rival] = shared.keys();
    if (rival === undefined || !mostlyShared(repeats, cases.length, pieces[rival]!.report.cases.length)) return;
    if (!rivals.get(rival)?.push(i)) rivals.set(rival, [rival, i]);
  });

  const named = [...pieces];
  for (const members of rivals.values()) {
    const names = members.map((i) => wordsOf(pieces[i]!.report.file));
    const common = new Set(names[0]!.filter((word) => names.every((words) => words.includes(word))));
    members.forEach((i, k) => {
      const leg = [...new Set(names[k]!.filter((word) => !common.has(word) && !CHANGEABLE.test(word)))].join(' ');
      const { report } = pieces[i]!;
      const cases = report.cases.map((testCase) => (testCase.project ? testCase : { ...testCase, project: leg }));
      if (leg) named[i] = { ...pieces[i]!, leg, report: { ...report, cases } };
    });
  }
  return named;
}
