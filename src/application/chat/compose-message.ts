import type { ChatMessage, ChatSection, Phrase } from '../../domain/chat-message.js';
import {
  findingsOf,
  flakesToQuarantine,
  judgedRun,
  outagesOf,
  VERDICT_TITLES,
  VERDICTS,
  type Finding,
  type HealthReport,
} from '../../domain/health/health-report.js';
import {
  buildsText,
  changesOf,
  durationText,
  headlineOf,
  intervalText,
  levelsOf,
  outlookOf,
  rateText,
  reasonsOf,
  STANDING_SIGNS,
  standingOf,
  webAddress,
} from '../../domain/health/standing.js';
import { runLabel } from '../../domain/run.js';
import { clip, duration, percent, plural } from '../../domain/text.js';

type Item = readonly Phrase[];

function linked(label: string, address?: string): Phrase {
  const url = webAddress(address);
  return url ? { label, url } : label;
}

function findingItem({ title, tests, firstBad, bug }: Finding): Item {
  return [
    { code: title },
    ' in ',
    tests.length === 1 ? { code: tests[0]! } : plural(tests.length, 'test'),
    ...(firstBad ? [', since ', linked(runLabel(firstBad), firstBad.url)] : []),
    ...(bug ? [' · ', linked(bug.key, bug.url)] : []),
  ];
}

function section(heading: string, items: readonly Item[]): ChatSection {
  return { heading: items.length > 1 ? `${heading} (${items.length})` : heading, items };
}

/** `triage` tells of the latest run; `health` of the whole window. */
export function composeMessage(report: HealthReport, kind: 'triage' | 'health', link?: string): ChatMessage {
  const { suites, project, caveats } = report;
  const of = (suite: string, ...item: Item): Item => (suites.length > 1 ? [`${suite}: `, ...item] : item);
  const verdicts = kind === 'triage' ? VERDICTS : (['regression', 'undecided'] as const);
  const latest = [
    section(
      'Problems with the run',
      suites.flatMap((suite) => judgedRun(suite).problems.map((problem) => of(suite.name, problem))),
    ),
    ...verdicts.map((verdict) =>
      section(
        VERDICT_TITLES[verdict],
        findingsOf(suites, verdict).map((finding) => of(finding.suite, ...findingItem(finding))),
      ),
    ),
  ];
  const longer = (): ChatSection[] => [
    section(
      'Flakes to quarantine',
      flakesToQuarantine(report).map((flake) =>
        of(flake.suite, { code: flake.id }, ` fails ${percent(flake.score)} of the time (${intervalText(flake)})`),
      ),
    ),
    section(
      'Incidents for operations',
      outagesOf(suites).map(({ suite, title, tests, builds }) =>
        of(suite, { code: title }, ` hit ${plural(tests.length, 'test')} in ${buildsText(builds)}`),
      ),
    ),
    section(
      'Slow-downs',
      suites.flatMap(({ slowdowns }) =>
        slowdowns.map(({ suite, id, beforeMs, afterMs, since }) =>
          of(suite, { code: id }, ` went from ${duration(beforeMs)} to ${duration(afterMs)} at ${runLabel(since)}`),
        ),
      ),
    ),
  ];
  const runs = suites.map((suite): Item => {
    const run = judgedRun(suite);
    const { passRate, durationMs } = levelsOf(suite);
    return [
      `${suite.name}, `,
      linked(runLabel(run), run.url),
      `${run.branch ? ` on ${run.branch}` : ''}, ${run.startedAt.slice(0, 10)}: ${run.outcome}`,
      `; pass rate ${rateText(passRate)}, duration ${durationText(durationMs)}.`,
      ...(kind === 'health' ? changesOf(suite).map((change) => ` ${change}`) : []),
    ];
  });
  const sections = [
    ...latest,
    ...(kind === 'health' ? longer() : []),
    section('Runs', runs),
    section(
      'Notes',
      caveats.map((caveat) => [caveat]),
    ),
  ];
  return {
    title: `${STANDING_SIGNS[standingOf(suites)]} ${clip(project, 40)}: ${headlineOf(suites)}`,
    summary: kind === 'health' ? `${reasonsOf(suites)} ${outlookOf(suites)}` : reasonsOf(suites),
    sections: sections.filter(({ items }) => items.length > 0),
    footer: [`whyred ${kind} report`, ...(link ? [' · ', linked('Open the dashboard', link)] : [])],
  };
}
