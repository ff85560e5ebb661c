import { projectFrames } from '../analysis/frames.js';
import { headline } from '../analysis/signature.js';
import { runLabel } from '../run.js';
import { plural, shortCommit, someOf } from '../text.js';
import { facts, link, section, strong, type Prose } from './prose.js';
import { mayBeDefect, overview, reasons, suspects, timeline, whatFailed, type Evidence } from './write-up.js';

export const CLASSIFICATIONS = ['product-defect', 'test-issue', 'environment'] as const;
export type Classification = (typeof CLASSIFICATIONS)[number];

/** What the investigator concluded. The report keeps it apart from what the data shows. */
export interface Conclusion {
  readonly classification?: Classification;
  readonly action?: string;
  readonly analysis?: string;
}

export interface Why {
  readonly question: string;
  /** Absent where the data does not say. */
  readonly answer?: string;
}

export const UNANSWERED = 'Open: the data does not show this.';

export function fiveWhys(evidence: Evidence): readonly Why[] {
  const { run, cause, test } = evidence;
  const [frame] = projectFrames(test.error.stack, 1);
  const place = frame && `${frame.file}${frame.line === undefined ? '' : `:${frame.line}`}`;
  return [
    {
      question: `Why does ${runLabel(run)} need a look?`,
      answer: `${plural(cause.tests.length, 'test')} failed with one cause: ${someOf(cause.tests, 3)}.`,
    },
    { question: `Why did ${test.name} fail?`, answer: headline(test.error) },
    {
      question: 'Why was that error raised?',
      answer: place && `It was raised at ${place}. The reports do not show what the code there did wrong.`,
    },
    { question: 'Why did it happen when it did?', answer: onset(evidence) },
    { question: 'Why did nothing prevent it?' },
  ];
}

function onset({ cause, commits }: Evidence): string | undefined {
  const { firstBad, lastGood } = cause;
  if (!mayBeDefect(cause)) return cause.evidence[0];
  if (!lastGood) return undefined;
  const span = `It passed in ${runLabel(lastGood)} and first failed in ${runLabel(firstBad)}.`;
  const [likeliest] = commits ?? [];
  if (!commits || !likeliest) return span;
  const named = `${shortCommit(likeliest.sha)} "${likeliest.subject}"`;
  if (commits.length === 1) return `${span} The only commit between them is ${named}.`;
  const hint = likeliest.touches.length > 0 ? `; ${named} changes a file in the stack` : '';
  return `${span} ${plural(commits.length, 'commit')} lie between them${hint}.`;
}

export function investigation(
  evidence: Evidence,
  { classification, action, analysis }: Conclusion,
  bug?: { readonly key?: string; readonly url?: string },
): Prose {
  const whys = fiveWhys(evidence).map(({ question, answer }) => [strong(question), ' ', answer ?? UNANSWERED]);
  return [
    overview(evidence),
    ...section(
      'The investigator’s conclusion',
      facts({
        Classification: [classification?.replace('-', ' ') ?? 'not given'],
        Action: [action ?? 'not given'],
        Bug: bug?.key && [link(bug.key, bug.url)],
      }),
      analysis && { kind: 'markdown', text: analysis },
    ),
    ...section('Five whys', { kind: 'list', start: 1, items: whys }),
    ...section('Timeline', timeline(evidence)),
    ...section('Evidence', reasons(evidence)),
    ...suspects(evidence),
    ...whatFailed(evidence),
  ];
}
