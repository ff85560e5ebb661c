const YEAR_FIRST =
  /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T_ ]{1,2}(\d\d?)[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?)? ?(?:([AP])M\b)? ?(.*)$/i;
const DAY_FIRST = /^(\d\d?)\.(\d\d?)\.(\d{4})/;
const OFFSET = /^(?:GMT|UTC)? ?([+-])(\d\d?):?(\d\d)?\b/;
/** Hours east of UTC. IST, CST and BST each name several zones, so like any unknown zone they read as UTC. */
// prettier-ignore
const ZONES: Readonly<Record<string, number>> = {
  CET: 1, CEST: 2, EET: 2, EEST: 3, MSK: 3, SGT: 8, HKT: 8, JST: 9, KST: 9, AEST: 10, AEDT: 11, NZST: 12, NZDT: 13,
  BRT: -3, EDT: -4, EST: -5, CDT: -5, MDT: -6, MST: -7, PDT: -7, PST: -8,
};
/** Producers write year 1 or 1970 for "unknown". */
const PLAUSIBLE = { from: Date.UTC(1990, 0), until: Date.UTC(2200, 0) };

/** Epoch milliseconds. A time without a zone reads as UTC, so that a report means the same on every machine. */
export function instantOf(stamp: unknown): number | undefined {
  const instant = typeof stamp === 'number' ? fromEpoch(stamp) : typeof stamp === 'string' ? fromText(stamp) : NaN;
  return instant >= PLAUSIBLE.from && instant < PLAUSIBLE.until ? Math.round(instant) : undefined;
}

function fromEpoch(count: number): number {
  return count < 1e11 ? count * 1000 : count;
}

function fromText(stamp: string): number {
  const text = stamp.trim().slice(0, 80);
  if (/^\d+(\.\d+)?$/.test(text)) return fromEpoch(Number(text));
  const match = YEAR_FIRST.exec(text.replace(DAY_FIRST, '$3-$2-$1'));
  // 03/04/2026 could be either month, so only a month in letters is trusted.
  if (!match)
    return /[a-z]{3} .*\d{4}/i.test(text)
      ? Date.parse(/GMT|UTC|[ECMP][SD]T|[+-]\d{4}/.test(text) ? text : `${text} UTC`)
      : NaN;
  const [, year, month, day, hour = 0, minute = 0, second = 0, fraction = 0, half, zone = ''] = match;
  const hours = half ? (+hour % 12) + (/p/i.test(half) ? 12 : 0) : +hour;
  const [, sign, offsetHours, offsetMinutes = 0] = OFFSET.exec(zone) ?? [];
  const east = sign ? Number(`${sign}1`) * (+offsetHours! + +offsetMinutes / 60) : (ZONES[zone] ?? 0);
  return Date.UTC(+year!, +month! - 1, +day!, hours, +minute, +second) + Number(`0.${fraction}`) * 1000 - east * 3600e3;
}

const [ZERO, POINT] = [48, 46];
/** Seconds this short have no more than microseconds. */
const SHORT = 8;

const toMilliseconds = (seconds: number): number => Math.round(seconds * 1e6) / 1e3;

/** `Number` leaves compiled code for each fraction and so slows the reading of a report. This spares most calls. */
function fromPlainSeconds(text: string): number {
  if (text.length > SHORT) return toMilliseconds(Number(text));
  let digits = 0;
  let scale = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code >= ZERO && code <= ZERO + 9) {
      digits = digits * 10 + code - ZERO;
      scale *= 10;
    } else if (code === POINT && scale === 0 && i > 0) scale = 1;
    else return toMilliseconds(Number(text));
  }
  return scale === 1000 ? digits : (digits * 1000) / (scale || 1);
}

/**
 * Milliseconds from seconds as any locale writes them. "1,078" is a decimal unless `sibling`, another time from the same
 * producer, shows a decimal point.
 */
export function fromSeconds(text: string | undefined, sibling = ''): number {
  if (text === undefined) return NaN;
  const plain = fromPlainSeconds(text);
  return Number.isNaN(plain) ? fromLocalSeconds(text, sibling) : plain;
}

function fromLocalSeconds(text: string, sibling: string): number {
  const digits = text.replace(/[\s']/g, '');
  const groupsThousands =
    /,.*[.,]/.test(digits.slice(0, 40)) || (/^[1-9]\d{0,2},\d{3}$/.test(digits) && /\.\d+$/.test(sibling));
  const number =
    groupsThousands || !digits.includes(',')
      ? digits.replaceAll(',', '')
      : digits.replaceAll('.', '').replace(',', '.');
  return toMilliseconds(parseFloat(number));
}
