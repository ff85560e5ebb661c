import {
  countOf,
  dedented,
  lastIndexOf,
  matching,
  sections,
  totals,
  type ConsoleFailure,
  type ConsoleRunner,
} from './console-runner.js';

const JEST_FILE = /^(?:PASS|FAIL) {1,3}(\S.*?\.[cm]?[jt]sx?)(?: \(.*\))?$/;
const JEST_SUMMARY = /^Tests: +(?:\d+ \w+, )*\d+ total$/;
const JEST_HEADING = new RegExp(`${JEST_FILE.source}|^● (.+)$|^Summary of all failing tests$`);
const JEST_NOTICE =
  /^(Console$|Validation Warning|Deprecation Warning|Cannot log after|process\.exit called| ?[A-Z]{6,}$)/;

/** A project's name may come before the path, and either may hold spaces. The stack shows where the path starts. */
function jestPath(label: string, text: string): string {
  const words = label.split(' ');
  const endings = words.slice(-8).map((_, i, last) => last.slice(i).join(' '));
  return (endings.find((path) => text.includes(`${path}:`)) ?? words.at(-1)!).replace(/^\.\//, '');
}

export const jest: ConsoleRunner = (lines) => {
  const failures: ConsoleFailure[] = [];
  let file = '';
  let repeatsUntil = -1;
  for (const { heading, at, body } of sections(
    lines,
    JEST_HEADING,
    /^(Test Suites:|Tests:|LOGGING RETRY ERRORS|-{5,}\|)/,
  )) {
    const [, path, title] = heading;
    if (path) file = path;
    else if (!title && at > repeatsUntil) {
      // With many files, Jest prints every failure a second time before its summary.
      repeatsUntil = at;
      while (repeatsUntil < lines.length && !JEST_SUMMARY.test(lines[repeatsUntil]!.trimStart())) repeatsUntil++;
      if (failures.length === 0) repeatsUntil = -1;
    } else if (
      title &&
      at > repeatsUntil &&
      !JEST_NOTICE.test(title) &&
      (file || body.some((line) => /^ *at .+:\d+:\d+\)?$/.test(line)))
    ) {
      const name = title.replaceAll(' › ', ' ');
      const text = dedented(body);
      failures.push({
        file: jestPath(file, text),
        classname: name,
        name,
        kind: title === 'Test suite failed to run' ? 'outside' : 'failed',
        text,
      });
    }
  }
  return {
    failures,
    summaries: matching(lines, JEST_SUMMARY).map((line) =>
      totals(countOf(line, 'passed'), countOf(line, 'failed'), countOf(line, 'skipped|todo')),
    ),
    unfinished: lastIndexOf(lines, JEST_FILE) > lastIndexOf(lines, JEST_SUMMARY),
    alsoFailed: matching(lines, /^(Test Suites: +\d+ failed|Jest: .*threshold)/)[0],
  };
};

const VITEST_SUMMARY = /^Tests {2,}(?:\d+ [a-z].*\(\d+\)|no tests)$/;
const VITEST_HEADING =
  /^FAIL {1,3}(?:\|[^|]+\| |[^\s>][^>]{0,80}? {2})?(\S.*?\.[cm]?[jt]sx?)(?::\d+(?::\d+)?)?(?: > (.+)| \[ .+ \])$|^⎯+ (Unhandled (?:Rejection|Error)|Uncaught Exception|Startup Error|Failed Suites \d+|Failed Tests \d+) ⎯+$/;

export const vitest: ConsoleRunner = (lines) => {
  const failures: ConsoleFailure[] = [];
  const found = sections(lines, VITEST_HEADING, /^(⎯{3}|Test Files )/);
  // Tests that fail alike are listed one under the other, above one error.
  for (let i = found.length - 2; i >= 0; i--)
    if (found[i + 1]!.at === found[i]!.at + 1) found[i] = { ...found[i]!, body: found[i + 1]!.body };
  let inSuites = false;
  // A test is listed again for each retry and each soft assertion.
  const listed = new Set<string>();
  for (const { heading, body } of found) {
    const [whole, path, title, banner = ''] = heading;
    if (banner.startsWith('Failed')) {
      inSuites = banner.includes('Suites');
      listed.clear();
      continue;
    }
    if (path && listed.has(whole)) continue;
    listed.add(whole);
    const text = dedented(body);
    const file = path ?? /originated in "(.+?)"/.exec(text)?.[1] ?? '';
    failures.push({
      file,
      classname: file,
      name: title ?? (banner || 'Test suite failed to run'),
      kind: title && !inSuites ? 'failed' : 'outside',
      text,
    });
  }
  return {
    failures,
    summaries: matching(lines, VITEST_SUMMARY).map((line) =>
      totals(countOf(line, 'passed|expected fail'), countOf(line, 'failed'), countOf(line, 'skipped|todo')),
    ),
    unfinished: lastIndexOf(lines, /^RUN {1,3}v\d/) > lastIndexOf(lines, VITEST_SUMMARY),
    alsoFailed: matching(lines, /^(Test Files +\d+ failed|(Type )?Errors +\d+ (error|failed)|ERROR: Coverage for)/)[0],
  };
};

const MOCHA_SUMMARY = /^\d+ passing(?: \(\d+m?[smh]\))?$/;
const MOCHA_HEADING = new RegExp(`${MOCHA_SUMMARY.source}|^(\\d+)\\) (.+)$`);
const PROJECT_FRAME =
  /^ *at (?:.*\()?(?:file:\/\/|webpack:\/\/[^/]*\/)?(?!node:|.*node_modules)(?:\.\/)?([^()]+?):(\d+):\d+\)?$/;

export const mocha: ConsoleRunner = (lines) => {
  const failures: ConsoleFailure[] = [];
  const summaries = [];
  let [next, expected] = [1, 0];
  for (const { heading, body } of sections(lines, MOCHA_HEADING, /^(npm (ERR!|error)|##\[|\(Results\))/)) {
    const [whole, number, first = ''] = heading;
    if (!number) {
      const counts = [whole, ...body.slice(0, 2)].join(' ');
      [next, expected] = [1, countOf(counts, 'failing')];
      summaries.push(totals(countOf(counts, 'passing'), expected, countOf(counts, 'pending')));
    } else if (Number(number) === next && next++ <= expected) {
      // The titles run down to the one that ends in a colon.
      const all = [first, ...body];
      const titles = all.slice(0, all.findIndex((line) => line.endsWith(':')) + 1 || 1).map((line) => line.trim());
      const rest = all.slice(titles.length);
      const name = titles.join(' ').replace(/:$/, '');
      const [, file = '', line] = rest.map((each) => PROJECT_FRAME.exec(each)).findLast(Boolean) ?? [];
      failures.push({
        file,
        line: Number(line) || undefined,
        classname: titles.at(-1)!.replace(/:$/, ''),
        name,
        kind: 'failed',
        text: dedented(rest),
      });
    }
  }
  const crashes = sections(lines, /^Exception during run: (.*)/, /^$/);
  for (const { heading, body } of crashes) {
    failures.push({
      file: '',
      classname: '',
      name: 'Exception during run',
      kind: 'outside',
      text: dedented([heading[1]!, ...body]),
    });
  }
  // A failure in the list but none in the counts: the log was cut between "passing" and "failing".
  const last = lastIndexOf(lines, MOCHA_SUMMARY);
  const listedFailure =
    last >= 0 &&
    summaries.at(-1)!.failed === 0 &&
    summaries.length === 1 &&
    lines.slice(0, last).some((line) => /^ {2,}1\) \S/.test(line));
  return { failures, summaries, unfinished: listedFailure };
};

const PLAYWRIGHT_TEST = String.raw`(?:\[(.+?)\] › )?(\S[^›]*?\.[cm]?[jt]sx?):(\d+):\d+ › (.+)$`;
const PLAYWRIGHT_COUNT =
  /^\d+ (?:failed|flaky|skipped|interrupted|did not run|passed|errors? w(?:as|ere) not a part of any test.*)(?: \([\d.]+m?[smh]\))?$/;
const PLAYWRIGHT_START = /^Running \d+ tests? using \d+ workers?/;
const PLAYWRIGHT_LISTED = new RegExp(`^${PLAYWRIGHT_TEST}`);
const withoutRule = (title: string): string => title.split(' ─', 1)[0]!.trimEnd();

export const playwright: ConsoleRunner = (lines) => {
  const blocks: string[] = [];
  /** The closing list gives each test's true title, and what became of it. */
  const listed = new Map<string, string>();
  let [count, lastCount] = ['', -1];
  for (const [at, line] of lines.entries()) {
    const text = line.trimStart();
    if (PLAYWRIGHT_COUNT.test(text)) {
      blocks.push(`${count ? blocks.pop() : ''} ${text}`);
      [count, lastCount] = [text, at];
    } else if (!count || !PLAYWRIGHT_LISTED.test(text)) count = '';
    else listed.set(withoutRule(text), count);
  }
  const end = new RegExp(`${PLAYWRIGHT_COUNT.source}|^(Retry #\\d|Slow test file|\\[\\d+/\\d+\\] |::error)`);
  const failures = sections(lines, new RegExp(`^\\d+\\) (${PLAYWRIGHT_TEST})`), end).flatMap(
    ({ heading, body }): ConsoleFailure | [] => {
      // A heading goes on to name the step that failed.
      const parts = withoutRule(heading[1]!).split(' › ');
      const test = parts.map((_, i) => parts.slice(0, i + 1).join(' › ')).findLast((each) => listed.has(each));
      const [, project, file = '', line, title] = PLAYWRIGHT_LISTED.exec(test ?? heading[1]!) ?? heading.slice(1);
      const fate = (test && listed.get(test)) ?? '';
      if (fate.includes('interrupted')) return [];
      const kind = fate.includes('flaky') ? 'flaky' : 'failed';
      return {
        file,
        line: Number(line),
        classname: file,
        name: withoutRule(title!).replace(/(?: @\S+){1,20}$/, ''),
        project,
        kind,
        text: dedented(body),
      };
    },
  );
  const lastStart = lastIndexOf(lines, PLAYWRIGHT_START);
  // "3 passed" alone could be anyone's; Playwright adds its time in brackets.
  const isPlaywright = lastStart >= 0 || failures.length > 0 || blocks.some((block) => / passed \(/.test(block));
  const summaries = (isPlaywright ? blocks : []).map((block) =>
    totals(
      countOf(block, 'passed|flaky'),
      countOf(block, 'failed'),
      countOf(block, 'skipped|interrupted|did not run'),
      countOf(block, 'flaky'),
    ),
  );
  if (blocks.some((block) => block.includes('not a part'))) {
    // Such errors stand to the left of everything else that Playwright prints.
    const margin = lines[lastCount]!.search(/\S/);
    for (const { heading, at, body } of sections(
      lines,
      /^\w*Error: .*/,
      new RegExp(`${end.source}|^\\d+\\) |^Running `),
    )) {
      if (at > lastCount || lines[at]!.search(/\S/) >= margin) continue;
      const text = `${heading[0]}\n${dedented(body)}`;
      failures.push({ file: '', classname: '', name: 'Playwright failed outside any test', kind: 'outside', text });
    }
  }
  return {
    failures,
    summaries,
    unfinished: lastStart > lastCount,
    alsoFailed: isPlaywright
      ? matching(lines, /^(\d+ (interrupted$|errors? w(as|ere) not a part)|Timed out waiting \d+s for the)/)[0]
      : undefined,
  };
};
