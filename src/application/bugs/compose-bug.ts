import { extname } from 'node:path';
import { ATTACHABLE, LONGEST_TITLE, sightingOf, withoutMarkers, wordsDigest } from '../../domain/bugs/bug.js';
import type { BugReport } from '../../domain/bugs/bug.js';
import { heading, mapText, paragraph, type Prose } from '../../domain/bugs/prose.js';
import { bugBody, recurrenceOf, titleOf, type Evidence } from '../../domain/bugs/write-up.js';
import type { Mask } from '../../domain/secrets.js';
import { clip, plainText } from '../../domain/text.js';

export interface Wording {
  readonly summary?: string;
  readonly description?: string;
  readonly priority?: string;
  readonly labels?: readonly string[];
  readonly traces?: boolean;
}

const MOST = { fingerprints: 50, attachments: 10, tests: 200 };

/** Needs a summary, evidence, or both. */
export function composeBug(wording: Wording, evidence: Evidence | undefined, mask: Mask): BugReport {
  const { summary, description = '', priority, labels = [], traces } = wording;
  const words: Prose = [
    ...(summary && summary.length > LONGEST_TITLE ? [paragraph(summary)] : []),
    { kind: 'markdown', text: description },
  ];
  const common = { title: summary ?? titleOf(evidence!), titleIsGiven: summary !== undefined, priority, labels };
  if (!evidence) {
    const recurrence = [paragraph('Reported again.'), ...words];
    const fingerprints = [wordsDigest(mask(summary!), mask(description))];
    const nothing = { tests: [], attachments: [], sightings: [] };
    return { ...common, ...nothing, fingerprints, body: words, recurrence, seenAt: Date.now() };
  }
  const { run, cause, test } = evidence;
  const wanted = (path: string): boolean => {
    const type = ATTACHABLE[extname(path).toLowerCase()];
    return type !== undefined && (traces === true || type.startsWith('image/'));
  };
  const paths = new Set(
    test.attachments?.flatMap(({ path }) => (path && !path.includes('://') && wanted(path) ? [path] : [])),
  );
  return {
    ...common,
    fingerprints: cause.fingerprints.slice(0, MOST.fingerprints),
    body: [...words, ...(description ? [heading('Evidence')] : []), ...bugBody(evidence)],
    recurrence: [...recurrenceOf(evidence), ...(summary ? [heading(summary)] : []), ...words],
    tests: cause.tests.slice(0, MOST.tests),
    // The last attempt's come last.
    attachments: [...paths].slice(-MOST.attachments),
    sightings: [sightingOf(run)],
    seenAt: run.startedAt,
  };
}

/** Every bug passes through here, an edited draft included. Test names and commit subjects were never masked before. */
export function safeToSend(report: BugReport, mask: Mask, extraLabels: readonly string[]): BugReport {
  const clean = (text: string): string => withoutMarkers(mask(plainText(text)));
  const line = (text: string): string => clean(text).replace(/\s+/g, ' ').trim();
  return {
    ...report,
    title: clip(line(report.title), LONGEST_TITLE) || 'Untitled',
    priority: report.priority && line(report.priority),
    labels: [...new Set([...report.labels, ...extraLabels].map(line))].filter(Boolean),
    tests: report.tests.map(clean),
    body: mapText(report.body, clean),
    recurrence: mapText(report.recurrence, clean),
  };
}
