import type { TestCase } from '../../../domain/test-case.js';
import { groupsOf } from '../../../domain/analysis/grouping.js';
import { errorOf, fold, groupName, testCase, together } from './cases.js';
import { child, type XmlElement } from './format.js';

/** Producers whose repeated names mean something. From any other, a repeated name is another test. */
type Producer = 'go' | 'pytest' | 'testng' | 'wdio' | 'xcpretty';

export interface Suite {
  readonly name: string;
  readonly group: string;
  readonly time?: string;
  /** Where its cases begin in the report. */
  readonly firstCase: number;
  readonly isMochaXunit: boolean;
  readonly isPlaywright: boolean;
  holdsCases: boolean;
  producer?: Producer;
  file?: string;
  project?: string;
  /** What the producer puts before each class name and each name to say the project. */
  classPrefix?: string;
  namePrefix?: string;
}

export function newSuite(element: XmlElement, parent: Suite | undefined, prologue: string, firstCase: number): Suite {
  const { name = '', time, file, filepath, hostname } = element.attributes;
  const root = element.parent?.attributes ?? {};
  // Others put the machine in `hostname`. Playwright alone names suites after script files under a root with an id.
  const project = root.id !== undefined && /\.[cm]?[jt]sx?$/.test(name) ? hostname : undefined;
  const producer = producerOf(name, root.name, prologue);
  return {
    name,
    group: producer === 'pytest' ? '' : groupName(name),
    time,
    firstCase,
    isMochaXunit: !element.parent && name === 'Mocha Tests',
    isPlaywright: project !== undefined,
    holdsCases: false,
    producer,
    file: file ?? filepath ?? (project === undefined ? parent?.file : name),
    project: project ?? parent?.project,
    classPrefix: undefined,
    namePrefix: project && `[${project}] `,
  };
}

function producerOf(name: string, rootName = '', prologue = ''): Producer | undefined {
  if (name === 'pytest' || rootName === 'pytest tests') return 'pytest';
  if (rootName.endsWith('.xctest')) return 'xcpretty';
  return prologue.includes('org.testng.reporters') ? 'testng' : undefined;
}

export function noteProperty(suite: Suite, key: string, value: string): void {
  if (key === 'go.version') suite.producer = 'go';
  else if (key === 'surefire.test.class.path' && /[\\/]testng-\d/.test(value)) suite.producer = 'testng';
  else if (key === 'file') suite.file ??= value.replace(/^file:\/\/(\.\/)?/, '');
  else if (/^(device|browser)([._]?name)?$/i.test(key)) suite.project ??= value;
  else if (key === 'capabilities' && value) {
    suite.producer = 'wdio';
    suite.classPrefix = `${value}.`;
    suite.project = webdriverProject(value);
  }
}

/** With the browser's version in it, every test would get a new id at each browser update. */
export function webdriverProject(capabilities: string): string {
  return capabilities.replace(/^([\w-]{0,20}(?:chrom|firefox|edge|safari)[\w-]{0,20})\.\d[\d_]*(?=\.|$)/i, '$1');
}

export function identify(
  attributes: XmlElement['attributes'],
  suite: Suite,
): Pick<TestCase, 'classname' | 'name' | 'project'> {
  if (suite.isMochaXunit) {
    // Mocha's built-in reporter, named as mocha-junit-reporter and Cypress name the same test.
    return { classname: attributes.name ?? '', name: `${attributes.classname ?? ''} ${attributes.name ?? ''}` };
  }
  // Without a class, the suite is all that tells same-named tests apart. pytest has one suite for everything.
  const classname = attributes.classname || attributes.class || (suite.producer === 'pytest' ? '' : suite.name);
  const name = without(suite.namePrefix, attributes.name ?? '');
  return {
    classname: without(suite.classPrefix, classname),
    // Older versions of node:test call every class "test", and escape quotes twice.
    name: classname === 'test' ? name.replaceAll('&quot;', '"') : name,
    project: suite.project,
  };
}

/** Playwright writes a test that a time-out or a signal kept from running as a skip that nobody asked for. */
export function wasCutShort(testcase: XmlElement, suite: Suite): boolean {
  if (!suite.isPlaywright || testcase.attributes.time !== undefined || !child(testcase, 'skipped')) return false;
  return !child(testcase, 'properties')?.children.some(({ attributes }) =>
    /^(skip|fixme)$/.test(attributes.name ?? ''),
  );
}

function without(prefix: string | undefined, text: string): string {
  return prefix && text.startsWith(prefix) ? text.slice(prefix.length) : text;
}

const failed = ({ status }: TestCase): boolean => status === 'failed';
const asFailedAttempt = (each: TestCase): TestCase =>
  testCase({ ...each, status: 'failed', error: errorOf(each.skipReason) });
const asOneFailure = (cases: readonly TestCase[]): TestCase => ({
  ...cases[0]!,
  error: together(cases.map(({ error }) => error)),
});

/** Each takes the cases that share a name, in order, and gives the tests that they stand for. */
const REPEATS: Readonly<Record<Producer, (same: TestCase[]) => TestCase[]>> = {
  // Passes alone are `-count` repeats.
  go: (same) => (same.some(failed) ? [fold(same)] : same),
  pytest(same) {
    const tornDown =
      same.at(-1)!.error?.message.match(/^(failed on teardown|test teardown failure)/) && failed(same.at(-2)!);
    const tries = tornDown ? [...same.slice(0, -2), asOneFailure(same.slice(-2))] : same;
    // pytest-rerunfailures writes each failed attempt as an empty case.
    const earlier = tries.slice(0, -1);
    const last = tries.at(-1)!;
    if (last.status === 'skipped' || earlier.some(({ status }) => status !== 'passed')) return tries;
    return [fold([...earlier.map(asFailedAttempt), last])];
  },
  testng(same) {
    const ran = same.filter(({ status }) => status !== 'skipped');
    // With several results the name belongs to data rows, and nothing says which row a skip was.
    if (ran.length !== 1) return same;
    return [fold([...same.filter((each) => each !== ran[0]).map(asFailedAttempt), ran[0]!])];
  },
  // A failed attempt is written as a skip with a stack, just before the next attempt.
  wdio(same) {
    const tests: TestCase[] = [];
    const tries: TestCase[] = [];
    for (const each of same) {
      if (each.status === 'skipped' && each.skipReason) tries.push(asFailedAttempt(each));
      else tests.push(fold([...tries.splice(0), each]));
    }
    return tries.length > 0 ? [...tests, fold(tries)] : tests;
  },
  xcpretty: (same) => (same.every(failed) ? [asOneFailure(same)] : same),
};

export function foldRepeats(suite: Suite, cases: readonly TestCase[]): TestCase[] {
  return groupsOf(cases, ({ classname, name }) => `${classname}\n${name}`).flatMap((same) =>
    same.length > 1 ? REPEATS[suite.producer!](same) : same,
  );
}
