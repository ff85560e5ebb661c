import type { JSX } from 'preact';
import type { Mark } from '../../../../domain/health/test-grid.js';

export const MARK_WORDS: Readonly<Record<Mark, string>> = {
  absent: 'Not in this run',
  passed: 'Passed',
  skipped: 'Skipped',
  retried: 'Passed on a retry',
  regression: 'Regression',
  outage: 'Outage',
  flaky: 'Flake',
  undecided: 'Undecided',
  branch: 'Broken on another branch',
};

const box = (x: number, y: number, width: number, height: number): string =>
  `M${x - width / 2} ${y - height / 2}h${width}v${height}h${-width}z`;
const diamond = (x: number, y: number, r: number): string => `M${x - r} ${y}l${r} ${-r}l${r} ${r}l${-r} ${r}z`;

/**
 * The path of a mark centred in a cell. Shapes differ as much as colours do: regressions join into a bar along the
 * row, an outage joins into a line down the column, and flakes stay apart as diamonds.
 */
export function shapeOf(mark: Mark, x: number, y: number, width: number, height: number): string {
  const r = Math.min(width * 0.55, 5.5);
  switch (mark) {
    case 'absent':
      return '';
    case 'passed':
      return box(x, y, 3.5, 3.5);
    case 'skipped':
      return box(x, y, Math.min(width - 2, 9), 1.5);
    case 'retried':
      return diamond(x, y, r - 1);
    case 'flaky':
      return diamond(x, y, r);
    case 'regression':
      return box(x, y, width, 10);
    case 'branch':
      return box(x, y, 2 * r - 3, 2 * r - 3);
    case 'outage':
      return box(x, y, Math.min(width - 2, 5), height);
    case 'undecided':
      return `M${x - r + 2} ${y - r + 2}l${2 * r - 4} ${2 * r - 4}m0 ${4 - 2 * r}l${4 - 2 * r} ${2 * r - 4}`;
  }
}

/** Marks of whole runs, beside those of single results. */
export const RUN_MARKS = {
  regression: { words: 'A regression began', shape: (x: number, y: number) => `M${x} ${y - 5}l8 5l-8 5z` },
  outage: { words: MARK_WORDS.outage, shape: (x: number, y: number) => box(x, y, 5, 14) },
  incomplete: {
    words: 'Incomplete run',
    shape: (x: number, y: number) => `${box(x, y - 2, 3, 8)}${box(x, y + 5.5, 3, 3)}`,
  },
  aside: {
    words: 'Other branch or environment',
    shape: (x: number, y: number) => `M${x - 2.5} ${y}a2.5 2.5 0 1 0 0-.01z`,
  },
} as const;
type RunMarkKind = keyof typeof RUN_MARKS;

export function RunMark({ kind, x, y }: { kind: RunMarkKind; x: number; y: number }): JSX.Element {
  return <path class={`mark ${kind}`} d={RUN_MARKS[kind].shape(x, y)} />;
}

/** Always beside words that say the same. */
export function Glyph({ mark }: { mark: Mark }): JSX.Element {
  return (
    <svg class="glyph" viewBox="0 0 14 14" aria-hidden="true">
      <path class={`mark ${mark}`} d={shapeOf(mark, 7, 7, 12, 14)} />
    </svg>
  );
}

export function MarkLabel({ mark }: { mark: Mark }): JSX.Element {
  return (
    <span class="mark-label">
      <Glyph mark={mark} />
      {MARK_WORDS[mark]}
    </span>
  );
}

export function RunMarkLabel({ kind }: { kind: RunMarkKind }): JSX.Element {
  return (
    <span class="mark-label">
      <svg class="glyph" viewBox="0 0 14 14" aria-hidden="true">
        <RunMark kind={kind} x={6} y={7} />
      </svg>
      {RUN_MARKS[kind].words}
    </span>
  );
}

const ICONS = {
  sound: 'M5 12.5l4.5 4.5L19 7.5',
  red: 'M7 7l10 10M17 7L7 17',
  incomplete: 'M12 5.5v8M12 18.4v.1',
  unsettled: 'M12 5.5v8M12 18.4v.1',
  'no-data': 'M6 12h12',
  search: 'M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l4.5 4.5',
  theme: 'M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z',
  chevron: 'M9 6l6 6-6 6',
} as const;

export function Icon({ name }: { name: keyof typeof ICONS }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}
