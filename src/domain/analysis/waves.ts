import { isOutside } from './error-kind.js';
import { isTestFile } from './frames.js';
import { groupsOf } from './grouping.js';
import { classOf } from './signature.js';
import { onsetOf, type Streak } from './streaks.js';

/** Streaks that began in one run with one symptom. */
export interface Wave {
  readonly streaks: readonly Streak[];
  readonly classes: number;
  /** Unrelated tests beyond the first, and beyond those that chance explains. */
  readonly breadth: number;
  /** All were thrown from one file of the project's code. */
  readonly sharedFrame: boolean;
}

/** The breadth of three unrelated tests. */
export const WIDE = 2;
/** Tests that share only a generic message need not share a cause. */
const GENERIC_WEIGHT = 1 / 3;
/** So many tests of one class count as one unrelated test. */
const CLASSMATES = 4;

export function wavesOf(streaks: readonly Streak[], runs: number): Wave[] {
  return groupsOf(streaks, ({ way }) => way.symptom).flatMap((alike) => {
    const onsets = groupsOf(alike, onsetOf);
    // A symptom that starts somewhere in most runs, such as a bare time-out, hits several tests at once by chance.
    const inMiddleRun = onsets.length > 2 ? onsets.map(({ length }) => length).sort((a, b) => b - a)[runs >> 1] : 0;
    const usual = Math.max(inMiddleRun ?? 0, -Math.log(1 - (onsets.length - 1) / runs));
    return onsets.map((members) => waveOf(members, Math.min(3 * usual, usual + 3 * Math.sqrt(usual))));
  });
}

function waveOf(streaks: readonly Streak[], byChance: number): Wave {
  if (streaks.length === 1) return { streaks, classes: 1, breadth: 0, sharedFrame: false };
  const { top, kind, generic } = streaks[0]!.way.signature;
  const classes = new Set(streaks.map(({ track }) => classOf(track.id))).size;
  const spread = classes - 1 + Math.min(1, (streaks.length - classes) / CLASSMATES);
  // An error that names something outside says what the tests share, wherever they live.
  if (isOutside(kind)) {
    const breadth = Math.max(0, Math.max(spread, Math.min(WIDE, streaks.length - 1)) - byChance);
    return { streaks, classes, breadth, sharedFrame: false };
  }
  return {
    streaks,
    classes,
    breadth: Math.max(0, spread - byChance) * (generic ? GENERIC_WEIGHT : 1),
    sharedFrame: !!top && !isTestFile(top.file) && streaks.every(({ way }) => way.signature.top?.file === top.file),
  };
}
