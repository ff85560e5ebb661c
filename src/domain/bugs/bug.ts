import { createHash } from 'node:crypto';
import type { TestRun } from '../run.js';
import { code, paragraph, type Block, type Prose } from './prose.js';

/** On every bug that whyred files. */
export const OWN_LABEL = 'whyred';
/** The least of the trackers' limits. */
export const LONGEST_TITLE = 255;
const MOST_CAUSE_MARKERS = 10;

/** A bug, ready to file. All of its text is masked. */
export interface BugReport {
  /** The ways its cause shows itself, 16 hex digits each. A bug that carries any of them is this cause's. */
  readonly fingerprints: readonly string[];
  readonly title: string;
  /** The caller chose the title, rather than whyred. */
  readonly titleIsGiven?: boolean;
  readonly body: Prose;
  readonly priority?: string;
  readonly labels: readonly string[];
  readonly tests: readonly string[];
  /** Paths from a report or a draft: confine them before opening them. */
  readonly attachments: readonly string[];
  /** Markers of what it reports, its run's first, so that the same news is never added twice. */
  readonly sightings: readonly string[];
  /** When the run started, in epoch milliseconds. */
  readonly seenAt: number;
  /** What to say instead when the cause has a bug already. */
  readonly recurrence: Prose;
}

export function digest(...parts: (string | undefined)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);
}

/** Letter case and spacing do not make another bug. */
export function wordsDigest(summary = '', description = ''): string {
  return digest(...[summary, description].map((text) => text.toLowerCase().replace(/\s+/g, ' ').trim()));
}

/** The same on every machine that has the build. */
export function sightingOf({ suite, build, commit, environment, key }: TestRun): string {
  return build === undefined ? digest(key) : digest(suite, build, commit, environment);
}

export function causeMarker(fingerprint: string): string {
  return `whyred-${fingerprint}`;
}

export function causeMarkers({ fingerprints }: Pick<BugReport, 'fingerprints'>): string[] {
  return fingerprints.slice(0, MOST_CAUSE_MARKERS).map(causeMarker);
}

/** Ends a bug or a comment, and lets any machine find it again. */
export function footer(sightings: readonly string[], causes: readonly string[] = []): Block {
  const markers = [...causes, ...sightings.map((sighting) => `whyred-seen-${sighting}`)];
  return paragraph('From whyred. ', ...(markers.length > 0 ? ['Keep these markers: ', code(markers.join(' '))] : []));
}

export function fingerprintsIn(text: string): string[] {
  return [...text.matchAll(/\bwhyred-([\da-f]{16})\b/g)].map((match) => match[1]!);
}

export function sightingsIn(text: string): string[] {
  return [...text.matchAll(/\bwhyred-seen-([\da-f]{16})\b/g)].map((match) => match[1]!);
}

/** Markers quoted from another bug must not make this one pass for it. */
export function withoutMarkers(text: string): string {
  return text.replace(/\bwhyred-(?=(?:seen-)?[\da-f]{16}\b)/g, 'whyred ');
}

/** Screenshots and traces, by extension. A report could name any file, so nothing else is ever uploaded. */
export const ATTACHABLE: Readonly<Record<string, string | undefined>> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.zip': 'application/zip',
};
