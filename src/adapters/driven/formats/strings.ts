/** V8 keeps a whole chunk of the file alive for each slice of it. Joining two parts makes a flat copy. */
export function detached(text: string): string {
  return [text.slice(0, 1), text.slice(1)].join('');
}

export const ATTACHMENT_MARKER = /\[\[ATTACHMENT\|([^\]\r\n]{1,1000})\]\]/g;

/** As much of either end as a run keeps, with the margin that masking needs. */
const END_LENGTH = 16_000;
const MOST_MARKERS = 100;

/** Appends to a text that may grow without bound. The middle gives way, but for its attachment markers. */
export function appended(text: string, more: string): string {
  const whole = text + more;
  if (whole.length < 8 * END_LENGTH) return whole;
  const middle = whole.slice(END_LENGTH, -END_LENGTH);
  const markers = middle.includes('[[ATTACHMENT|') ? (middle.match(ATTACHMENT_MARKER) ?? []) : [];
  return [whole.slice(0, END_LENGTH), '…', ...markers.slice(0, MOST_MARKERS), whole.slice(-END_LENGTH)].join('\n');
}

export function joined(parts: readonly (string | undefined)[], separator = '\n'): string {
  return parts
    .map((part) => part?.trim())
    .filter(Boolean)
    .join(separator);
}
