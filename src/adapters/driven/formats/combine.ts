import type { Report } from '../../../domain/report.js';
import type { TestCase } from '../../../domain/test-case.js';
import { groupsOf } from '../../../domain/analysis/grouping.js';

/** A runner's own format says the most, so it ranks before all of these. JUnit gives the ids that CI history has. */
const LAST_CHOICES = ['junit', 'allure', 'ctrf', 'cucumber-json', 'tap'];
/** Bounds the work on a name that thousands of classes share. */
const MOST_NAMESAKES = 50;

interface Known {
  readonly owner: string;
  readonly context: string;
  readonly project?: string;
  failed: boolean;
}

/** A copy that a tool makes of other reports, such as "junit (Ant aggregate)". TestNG's shows skips as errors. */
function isDerived(format: string): boolean {
  return format.includes('(');
}

function rankOf(format: string): number {
  return isDerived(format) ? LAST_CHOICES.length : LAST_CHOICES.indexOf(format);
}

export function combine(found: readonly Report[]): readonly Report[] {
  const reports = found.some(({ foreign }) => !foreign) ? found.filter(({ foreign }) => !foreign) : found;
  const families = groupsOf(reports, ({ format }) => format).sort(
    (a, b) => rankOf(a[0]!.format) - rankOf(b[0]!.format),
  );
  if (families.length < 2) return reports;

  const seen = new SeenTests();
  const kept = new Map<Report, Report>();
  let metadata = {};
  let failedOutside = false;
  for (const family of families) {
    for (const report of family) {
      const matches = report.cases.map((each) => seen.match(each));
      if (matches.filter((match) => match.length > 0).length * 2 <= matches.length) {
        kept.set(report, report);
        continue;
      }
      // A twin keeps only what the other format lacks, so that no failure is lost.
      const cases = report.cases.filter(
        (each, i) =>
          matches[i]!.length === 0 ||
          (each.status === 'failed' && !isDerived(report.format) && !matches[i]!.some(({ failed }) => failed)),
      );
      const problems = report.problems.filter(({ kind }) => kind !== 'failed' || !failedOutside);
      metadata = { ...report.metadata, ...metadata };
      if (cases.length + problems.length > 0) kept.set(report, { ...report, cases, problems });
    }
    for (const report of family) {
      failedOutside ||= report.problems.some(({ kind }) => kind === 'failed');
      if (family !== families.at(-1)) for (const each of kept.get(report)?.cases ?? []) seen.add(each);
    }
  }
  return reports
    .flatMap((report) => kept.get(report) ?? [])
    .map((report) => ({ ...report, metadata: { ...metadata, ...report.metadata } }));
}

const squashed = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Formats spell one test differently, so tests match by their own title and a shared class, file or suite. */
class SeenTests {
  private readonly byTitle = new Map<string, Map<string, Known>>();

  add(test: TestCase): void {
    const { title, key, known } = describe(test);
    const namesakes = this.byTitle.get(title) ?? new Map<string, Known>();
    known.failed ||= namesakes.get(key)?.failed ?? false;
    this.byTitle.set(title, namesakes.set(key, known));
  }

  match(test: TestCase): Known[] {
    const { title, key, known } = describe(test);
    const namesakes = this.byTitle.get(title);
    if (namesakes?.has(key)) return [namesakes.get(key)!];
    const matches: Known[] = [];
    let tried = 0;
    for (const other of namesakes?.values() ?? []) {
      if (++tried > MOST_NAMESAKES) break;
      const sameProject = !known.project || !other.project || known.project === other.project;
      if (sameProject && (other.context.includes(known.owner) || known.context.includes(other.owner)))
        matches.push(other);
    }
    return matches;
  }
}

function describe({ classname, name, group, file = '', project, error }: TestCase): {
  title: string;
  key: string;
  known: Known;
} {
  const own = name.split(/ [›>] /).at(-1)!;
  const title = squashed(own.split(/[([]/, 1)[0]!.replace(/^[\w.$]+\.(?=\w+$)/, '') || own);
  const owner = squashed(
    classname
      .replace(/(\.(spec|test|cy))?\.([cm]?[jt]sx?|py|rb|feature)\b/g, '')
      .split(/[./\\]| > /)
      .at(-1)!,
  );
  const context = squashed(`${classname} ${group} ${file} ${name}`);
  return { title, key: `${classname}\n${project ?? ''}`, known: { owner, context, project, failed: !!error } };
}
