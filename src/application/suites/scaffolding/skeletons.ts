export const FRAMEWORKS = ['jest', 'vitest', 'mocha', 'pytest', 'playwright'] as const;
export type Framework = (typeof FRAMEWORKS)[number];

export interface Outline {
  readonly subject: string;
  /** The behaviour that the caller cares about. It becomes the first case. */
  readonly description?: string;
  readonly commonJs: boolean;
}

const UNIT_CASES = [
  'gives the expected result for typical input',
  'handles empty and boundary values',
  'reports an error for invalid input',
];
const BROWSER_CASES = ['shows the expected content', 'completes the main flow', 'explains invalid input to the user'];

/**
 * A string literal for JavaScript and Python alike. Runners search a file's raw text for "@vitest-environment" and
 * "sourceMappingURL=", strings included, so those are escaped too.
 */
function literal(text: string): string {
  return JSON.stringify(text.replace(/\p{Cs}/gu, '\ufffd')).replace(
    /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]|@(?=vitest|jest|module-tag)|(?<=sourceMappingURL)=/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function pythonWords(text: string): string[] {
  const spaced = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, ' ');
  return (spaced.toLowerCase().match(/[a-z\d]+/g) ?? []).slice(0, 10);
}

function pytest({ subject }: Outline, titles: readonly string[]): string {
  const className = pythonWords(subject).map((word) => word[0]!.toUpperCase() + word.slice(1));
  const names = titles.map((title) => pythonWords(title).join('_') || 'described_behaviour');
  const tests = titles.map((title, i) => [
    '',
    '    @pytest.mark.skip(reason="TODO")',
    `    def test_${names[i]}${names.indexOf(names[i]!) < i ? '_too' : ''}(self):`,
    ...(UNIT_CASES.includes(title) ? [] : [`        ${literal(title)}`]),
    '        raise NotImplementedError',
  ]);
  return [
    'import pytest',
    '',
    '',
    `class Test${className.join('') || 'Subject'}:`,
    `    ${literal(subject)}`,
    ...tests.flat(),
    '',
  ].join('\n');
}

const SCRIPTS: Readonly<
  Record<Exclude<Framework, 'pytest'>, (outline: Outline, titles: readonly string[]) => string[]>
> = {
  // Jest and Mocha provide globals, which load as CommonJS and as ES modules alike.
  jest: ({ subject }, titles) => [
    `describe(${literal(subject)}, () => {`,
    ...titles.map((title) => `  it.todo(${literal(title)});`),
  ],
  mocha: ({ subject }, titles) => [
    `describe(${literal(subject)}, function () {`,
    '  // TODO: a test is pending until it is given a function.',
    ...titles.map((title) => `  it(${literal(title)});`),
  ],
  vitest: (outline, titles) => ['import { describe, it } from "vitest";', '', ...SCRIPTS.jest(outline, titles)],
  playwright: ({ subject, commonJs }, titles) => [
    commonJs
      ? 'const { test, expect } = require("@playwright/test");'
      : 'import { test, expect } from "@playwright/test";',
    '',
    `test.describe(${literal(subject)}, () => {`,
    ...titles.flatMap((title, i) => [
      ...(i > 0 ? [''] : []),
      `  test.fixme(${literal(title)}, async ({ page }) => {`,
      '    await page.goto("/");',
      '    await expect(page.getByText("TODO")).toBeVisible();',
      '  });',
    ]),
  ],
};

/** A test file whose cases the runner reports as still to do. It imports nothing of the project, so it always loads. */
export function skeletonOf(framework: Framework, outline: Outline): { content: string; cases: number } {
  const usual = framework === 'playwright' ? BROWSER_CASES : UNIT_CASES;
  const titles = [...new Set([...(outline.description ? [outline.description] : []), ...usual])];
  const content =
    framework === 'pytest' ? pytest(outline, titles) : [...SCRIPTS[framework](outline, titles), '});', ''].join('\n');
  return { content, cases: titles.length };
}
