import {
  findingsOf,
  flakesToQuarantine,
  judgedRun,
  outagesOf,
  type Finding,
  type HealthReport,
} from '../../../domain/health/health-report.js';
import {
  buildsText,
  changesOf,
  durationText,
  headlineOf,
  intervalText,
  levelsOf,
  outlookOf,
  quarantineText,
  rateText,
  reasonsOf,
  STANDING_SIGNS,
  standingOf,
} from '../../../domain/health/standing.js';
import { markdownCode, markdownLink, markdownText } from '../../../domain/markdown.js';
import { runLabel, type RunRef } from '../../../domain/run.js';
import { clip, duration, percent, plural, shortCommit } from '../../../domain/text.js';

interface Section {
  readonly title: string;
  /** A table's headings. Without them the rows are a list's items. */
  readonly columns?: readonly string[];
  readonly rows: readonly string[];
  /** Said in place of no rows. Without it, an empty section is left out. */
  readonly none?: string;
  /** The most rows worth reading. */
  readonly most: number;
}

const LONGEST_TEXT = 240;
const words = (text: string): string => markdownText(clip(text, LONGEST_TEXT));
const code = (text: string): string => markdownCode(clip(text, LONGEST_TEXT));
const codeCell = (text: string): string => markdownCode(clip(text, LONGEST_TEXT), { inTable: true });
const row = (...cells: readonly (string | number)[]): string => `| ${cells.join(' | ')} |`;
const runLink = (run: RunRef): string => markdownLink(clip(runLabel(run), LONGEST_TEXT), run.url);

function testsText(tests: readonly string[], most: number): string {
  const rest = tests.length > most ? ` and ${tests.length - most} more` : '';
  return `${tests.slice(0, most).map(code).join(', ')}${rest}`;
}

function regressionItem({ title, draftTitle = title, tests, firstBad, lastGood, suspect, bug }: Finding): string {
  const lines = [
    `**${plural(tests.length, 'test')}** since ${runLink(firstBad!)}${lastGood ? `; last good ${runLink(lastGood)}` : ''}`,
    bug ? `Bug ${markdownLink(bug.key, bug.url)}: ${code(title)}` : `Draft bug title: ${code(draftTitle)}`,
    suspect && `Likeliest commit: ${code(shortCommit(suspect.sha))} ${words(`${suspect.subject} (${suspect.author})`)}`,
    testsText(tests, 2),
  ];
  return lines.filter(Boolean).join('\n  - ');
}

function sectionsOf(report: HealthReport): Section[] {
  const { suites, quarantine, caveats } = report;
  const of = (suite: string): string => (suites.length > 1 ? `${words(suite)}: ` : '');
  return [
    {
      title: 'Problems with the run',
      rows: suites.flatMap((suite) => judgedRun(suite).problems.map((problem) => of(suite.name) + words(problem))),
      most: 10,
    },
    {
      title: 'Regressions',
      rows: findingsOf(suites, 'regression').map((finding) => of(finding.suite) + regressionItem(finding)),
      none: 'None found.',
      most: 40,
    },
    {
      title: 'Undecided failures',
      rows: findingsOf(suites, 'undecided').map(
        ({ suite, tests, title }) => `${of(suite)}${testsText(tests, 1)}: ${code(title)}`,
      ),
      most: 15,
    },
    {
      title: 'Flakes to quarantine',
      columns: ['Test', 'Failure rate (90% interval)', 'Time lost', 'Suggested fix'],
      rows: flakesToQuarantine(report).map((flake) =>
        row(
          of(flake.suite) + codeCell(flake.id),
          `${percent(flake.score)} (${intervalText(flake)})`,
          durationText(flake.timeLostMs),
          words(flake.suggestion),
        ),
      ),
      none: 'None found.',
      most: 15,
    },
    {
      title: 'Incidents for operations',
      columns: ['Outage', 'Tests', 'When', 'Last seen'],
      rows: outagesOf(suites).map(({ suite, title, tests, builds, current, lastSeenAt }) =>
        row(
          of(suite) + codeCell(title),
          tests.length,
          words(buildsText(builds)),
          current ? '**in the latest run**' : timeText(lastSeenAt),
        ),
      ),
      none: 'None found.',
      most: 15,
    },
    {
      title: 'Trends',
      columns: ['Suite', 'Latest run', 'Pass rate', 'Duration', 'Runs passed'],
      rows: suites.map((suite) => {
        const run = judgedRun(suite);
        const { passRate, usualPassRate, durationMs, usualDurationMs, passedRuns, runs } = levelsOf(suite);
        return row(
          words(suite.name),
          `${runLink(run)}${run.branch ? ` on ${words(run.branch)}` : ''}: ${run.outcome}`,
          rateText(passRate) + (usualPassRate === undefined ? '' : ` (before: ${rateText(usualPassRate)})`),
          durationText(durationMs) + (usualDurationMs === undefined ? '' : ` (before: ${duration(usualDurationMs)})`),
          `${passedRuns} of ${runs}`,
        );
      }),
      most: 40,
    },
    {
      title: 'Slow-downs and other changes',
      rows: [
        ...suites.flatMap((suite) => changesOf(suite).map((change) => of(suite.name) + words(change))),
        ...suites.flatMap(({ slowdowns }) =>
          slowdowns.map(
            ({ suite, id, beforeMs, afterMs, since }) =>
              `${of(suite)}${code(id)} went from ${duration(beforeMs)} to ${duration(afterMs)} at ${runLink(since)}.`,
          ),
        ),
      ],
      most: 10,
    },
    {
      title: 'In quarantine',
      columns: ['Test', 'Reason', 'Owner', 'Until', 'State'],
      rows: quarantine.map((entry) =>
        row(codeCell(entry.id), words(entry.reason), words(entry.owner), entry.expires, quarantineText(entry)),
      ),
      most: 15,
    },
    { title: 'Notes', rows: caveats.map(words), most: 5 },
  ];
}

function timeText(iso: string): string {
  return `${iso.slice(0, 16).replace('T', ' ')} UTC`;
}

function blocksOf({ title, columns, rows, none, most }: Section, limit: number): string[] {
  if (rows.length === 0) return none ? [`## ${title}`, none] : [];
  const shown = rows.slice(0, Math.min(most, limit));
  const lines = columns
    ? [row(...columns), row(...columns.map(() => '---')), ...shown]
    : shown.map((item) => `- ${item}`);
  const left = rows.length - shown.length;
  return [`## ${title}`, shown.length > 0 ? lines.join('\n') : '', left > 0 ? `${left} more in the dashboard.` : ''];
}

/**
 * Keeps to headings, lists, tables, links and code spans, which GitHub, GitLab, Jira and Confluence all take. Each
 * section gives up rows until the whole fits in `mostBytes`.
 */
export function markdownReport(report: HealthReport, mostBytes: number): string {
  const { suites, project, generatedAt } = report;
  const summary = [
    `${STANDING_SIGNS[standingOf(suites)]} **${markdownText(headlineOf(suites))}**`,
    markdownText(reasonsOf(suites)),
    outlookOf(suites),
  ];
  const sections = suites.length > 0 ? sectionsOf(report) : [];
  for (let limit = 40; ; limit = Math.floor(limit * 0.8)) {
    const blocks = [
      `# Test health: ${words(project)}`,
      summary.map((line) => `- ${line}`).join('\n'),
      ...sections.flatMap((section) => blocksOf(section, limit)),
      `Written by whyred at ${timeText(generatedAt)}.`,
    ];
    const markdown = `${blocks.filter(Boolean).join('\n\n')}\n`;
    if (limit === 0 || Buffer.byteLength(markdown) <= mostBytes) return markdown;
  }
}
