/** Which of a date's numbers is the day, the month and the year. */
export type DateOrder = 'dmy' | 'mdy' | 'ymd';

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH =
  '(?<m>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)';
const [DAY, YEAR, GAP] = ['(?<d>\\d{1,2})(?:st|nd|rd|th)?', '(?<y>20\\d\\d)', '[-_./ ,]{0,2}'];
/** A date may follow a word, as in junit20260131, but is no part of a hash. */
const START = '(?<!\\d[a-f]{0,8})';

/** Spellings that can be read in one way only. */
const PLAIN = [
  `${YEAR}(?<gap>[-_./ ])(?<m>\\d{1,2})\\k<gap>${DAY}(?!\\d)`,
  `${YEAR}(?<m>\\d\\d)(?<d>\\d\\d)(?=(?:\\d{4}|\\d{6})?(?![\\da-f]|test))`,
  `${YEAR}${GAP}${MONTH}${GAP}${DAY}(?!\\d)`,
  `${DAY}${GAP}${MONTH}${GAP}${YEAR}(?!\\d)`,
  `${MONTH}${GAP}${DAY}${GAP}${YEAR}(?!\\d)`,
].map((spelling) => new RegExp(START + spelling, 'gi'));

const NUMERIC = new RegExp(
  `${START}(?:\\d{1,2}([-_./])\\d{1,2}\\1(?:20\\d\\d)|\\d\\d([-_.])\\d\\d\\2\\d\\d|\\d{4}20\\d\\d)(?![\\da-f])`,
  'i',
);

function isoDay(year: number, month: number, day: number): string | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.toISOString().slice(0, 10) : undefined;
}

function plainlyDated(path: string): string | undefined {
  if (!/20\d\d/.test(path)) return undefined;
  for (const spelling of PLAIN) {
    for (const { 0: text, index, groups } of path.matchAll(spelling)) {
      const { y, m, d } = groups as Record<'y' | 'm' | 'd', string>;
      const day = isoDay(Number(y), Number(m) || MONTHS.indexOf(m.slice(0, 3).toLowerCase()) + 1, Number(d));
      if (day) return path.slice(0, index) + day + path.slice(index + text.length);
    }
  }
  return undefined;
}

function numericDay(text: string, order: DateOrder): string | undefined {
  const fields = /\D/.test(text) ? text.split(/\D/) : [text.slice(0, 2), text.slice(2, 4), text.slice(4)];
  const field = (letter: string): number => Number(fields[order.indexOf(letter)]);
  const year = field('y') < 100 ? field('y') + 2000 : field('y');
  return year >= 2015 && year < 2040 ? isoDay(year, field('m'), field('d')) : undefined;
}

export interface DateReading {
  /** The path with its date, if it has one, as 2026-01-31. */
  rewrite(path: string): string;
  /** Set when another order of day and month fits every name too. */
  readonly guessed?: { readonly text: string; readonly day: string };
}

/**
 * How one folder's names spell their dates. 01-02-2026 is read in the order that fits the most names, then that keeps
 * them closest together, and then closest to when the files were written.
 */
export function dateReading(
  files: readonly { readonly path: string; readonly modifiedAt: number }[],
  told?: DateOrder,
): DateReading {
  const numeric = files.flatMap(({ path, modifiedAt }) => {
    const text = NUMERIC.exec(path)?.[0];
    return text === undefined || plainlyDated(path) ? [] : { text, modifiedAt };
  });
  const fitting = (told ? [told] : (['dmy', 'mdy', 'ymd'] as const))
    .map((order) => {
      const days = numeric.flatMap(({ text }) => numericDay(text, order) ?? []).sort();
      const [first, last] = [Date.parse(days[0]!), Date.parse(days.at(-1)!)];
      return { order, fits: days.length, span: last - first, off: Math.abs(last - (numeric.at(-1)?.modifiedAt ?? 0)) };
    })
    // Times of day and versions look like dates now and then, but not throughout.
    .filter(({ fits }) => fits > 0 && fits >= 0.8 * numeric.length)
    .sort((a, b) => b.fits - a.fits || a.span - b.span || a.off - b.off);
  const rivals = fitting.filter(({ fits }) => fits === fitting[0]!.fits).map(({ order }) => order);
  // Those who write dots put the day before the month.
  const orders = rivals.includes('dmy') && numeric[0]!.text.includes('.') ? rivals.filter((o) => o !== 'mdy') : rivals;
  const [order] = orders;
  const text = numeric.find(({ text }) => new Set(orders.map((each) => numericDay(text, each))).size > 1)?.text;
  const day = text && numericDay(text, order!);
  return {
    rewrite: (path) =>
      plainlyDated(path) ?? (order ? path.replace(NUMERIC, (found) => numericDay(found, order) ?? found) : path),
    guessed: text && day ? { text, day } : undefined,
  };
}
