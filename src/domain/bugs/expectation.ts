import { clip } from '../text.js';

const LONGEST_VALUE = 300;

/** Only wordings that say which side is which: `assert a == b` does not. */
const WORDINGS: readonly RegExp[] = [
  // Jest, Playwright, NUnit, xUnit.net, Hamcrest, AssertJ, testify
  /^[ \t]*expected(?: \w+)? ?: +(?<expected>\S.*)\n\s{0,20}(?:received(?: \w+)?|actual|but was|but|got) {0,4}: +(?<actual>\S.*)/im,
  // JUnit, MSTest
  /expected: ?<(?<expected>.{0,300}?)>\.? (?:but was|actual): ?<(?<actual>.{0,300})>/i,
  // TestNG
  /expected \[(?<expected>.{0,300}?)\] but found \[(?<actual>.{0,300})\]/,
  // Chai, Vitest
  /\bexpected (?<actual>\S.{0,300}?) to (?:(?:deeply |strictly )?equal|be(?= ['"\d]| true| false| null)) (?<expected>\S.{0,300}?)(?: \/\/.*)?$/m,
  // Go's convention
  /\bgot:? (?<actual>\S.{0,300}?)[,;] want:? (?<expected>\S.*)/,
];

export function expectationIn(text: string): { readonly expected: string; readonly actual: string } | undefined {
  for (const wording of WORDINGS) {
    const { expected, actual } = wording.exec(text)?.groups ?? {};
    if (expected === undefined || actual === undefined) continue;
    const shown = (value: string): string => clip(value.trim(), LONGEST_VALUE) || '(empty)';
    return { expected: shown(expected), actual: shown(actual) };
  }
  return undefined;
}
