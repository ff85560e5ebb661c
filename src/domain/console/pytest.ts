import {
  countOf,
  dedented,
  lastIndexOf,
  matching,
  sections,
  totals,
  type ConsoleFailure,
  type ConsoleRunner,
  type Section,
} from './console-runner.js';

const SUMMARY =
  /^(?:=+ )?(?:\d+ (?:subtests )?[a-z]+(?:, \d+ (?:subtests )?[a-z]+){0,12}|no tests ran) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/;
const HEADING =
  /^_+ (?!_ )(?:ERROR (?:at (?:setup|teardown) of|(collecting)) )?(.*\S) _+$|^=+ ([A-Za-z][A-Za-z ]*) =+$/;
const LISTED = /^(FAILED|ERROR) (\S+?\.\w+)(?:::([^\s[]+(?:\[.*?\](?= - |$))?))?(?: - (.*))?$/;

interface Listed {
  readonly file: string;
  readonly path?: string;
  readonly message?: string;
}

/** Sections give each failure's text, and the short summary its file. Either may be switched off. */
export const pytest: ConsoleRunner = (lines) => {
  const told = new Map<string, Section[]>();
  let banner = 'FAILURES';
  let hasBanner = false;
  for (const section of sections(
    lines,
    HEADING,
    new RegExp(`${SUMMARY.source}|^(-+ (generated xml|coverage:)|!{3,} )`),
  )) {
    const [, , title, name] = section.heading;
    if (name) banner = name;
    hasBanner ||= name === 'FAILURES' || name === 'ERRORS';
    const isFailure =
      title && /^(FAILURES|ERRORS)$/.test(banner) && (hasBanner || section.body.some((line) => /^ *E {3}/.test(line)));
    if (isFailure && !told.get(title)?.push(section)) told.set(title, [section]);
  }
  const failures: ConsoleFailure[] = [];
  for (const line of matching(lines, LISTED)) {
    const [, , file = '', path, message] = LISTED.exec(line.trimStart())!;
    const title = path?.replace(/^[^[]*/, (names) => names.replaceAll('::', '.')) ?? file;
    if (!path && !file.endsWith('.py')) continue;
    // Errors are printed before failures, but listed after them.
    // The section of a test whose xdist worker died is named after its file.
    const candidates = told.get(title) ?? told.get(file) ?? [];
    const at = candidates.findIndex(
      ({ heading }) => / ERROR /.test(heading[0]) === line.trimStart().startsWith('ERROR'),
    );
    failures.push(failureOf({ file, path, message }, at < 0 ? undefined : candidates.splice(at, 1)[0]));
  }
  for (const section of [...told.values()].flat()) {
    const [, collecting, title = ''] = section.heading;
    const file = collecting
      ? title
      : (section.body.map((line) => /^ *(\S+\.py):\d+:/.exec(line)?.[1]).find(Boolean) ?? '');
    failures.push(
      failureOf(
        { file, path: collecting ? undefined : title.replace(/^[^[]*/, (names) => names.replaceAll('.', '::')) },
        section,
      ),
    );
  }
  return {
    failures,
    summaries: matching(lines, SUMMARY)
      .filter((line) => /passed|failed|error|skipped|deselected|no tests|warning/.test(line))
      .map((line) =>
        totals(countOf(line, 'passed|xpassed'), countOf(line, 'failed|errors?'), countOf(line, 'skipped|xfailed')),
      ),
    unfinished: lastIndexOf(lines, /^=+ test session starts =+$/) > lastIndexOf(lines, SUMMARY),
    alsoFailed: matching(
      lines,
      /^(!{3,} (KeyboardInterrupt|Interrupted|_pytest\.outcomes\.Exit)|INTERNALERROR>|FAIL Required test coverage)/,
    )[0],
  };
};

/** pytest marks with "E" the lines of a traceback that say what went wrong. */
export function pytestExplanation(lines: readonly string[]): string {
  return dedented(lines.flatMap((line) => /^ *E {3}(.*)/.exec(line)?.[1] ?? []));
}

function failureOf({ file, path, message }: Listed, section?: Section): ConsoleFailure {
  const body = section?.body ?? [];
  const module = file.replace(/\.py$/, '').replace(/[\\/]/g, '.');
  const [names = '', parameters = ''] = path?.split(/(\[.*)/) ?? [];
  const scopes = names.split('::');
  // As pytest's JUnit report names them.
  const name = path ? scopes.pop()! + parameters : module;
  return {
    file,
    classname: path ? [module, ...scopes].join('.') : '',
    name,
    kind: 'failed',
    text: dedented(body) || (message ?? ''),
    message: pytestExplanation(body) || message,
  };
}
