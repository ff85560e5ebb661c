import { runLabel } from '../run.js';
import { grouped, plural } from '../text.js';
import { runAt, type Analysis } from './analysis.js';
import type { ErrorKind } from './error-kind.js';
import { fileName } from './frames.js';
import type { Ruling } from './judging.js';
import { originOf } from './kinship.js';
import { isKnownFlake } from './odds.js';
import { onsetOf, type Streak } from './streaks.js';
import { WIDE } from './waves.js';

const WORDING: Partial<Record<ErrorKind, string>> = {
  build: 'The error says that the code does not build or load, which chance does not cause.',
  infrastructure: 'The error points at the machine, the network or a download, not at the code.',
  network: 'The error says that a service did not answer.',
};

const SAME_CODE_PASS: Record<NonNullable<Streak['sameCodePass']>, string> = {
  retry: 'Passed on a retry in the same run.',
  rerun: 'Passed on a rerun of the same code.',
  presumed: 'Passed on a rerun. No commit is recorded, so this holds only if nothing was edited in between.',
  earlier: 'Passed earlier on the same code and environment, so no change of code caused it.',
  later: 'Passed later on the same code and environment.',
};

/** Why a streak got its verdict, in sentences that hold for its test and read well for its cause. */
export function evidenceOf(analysis: Analysis, member: Streak): string[] {
  const ruling = analysis.rulings.get(member)!;
  const streak = originOf(analysis, member);
  const { facts, likeliest, inherits } = ruling;
  const sentences = [
    inherits && `Already failing this way on ${analysis.home ?? 'the default branch'}: this change did not cause it.`,
    facts.sameCodePass && SAME_CODE_PASS[facts.sameCodePass],
    likeliest === 'flaky' && record(streak, ruling),
    likeliest !== 'regression' && company(ruling),
    likeliest !== 'regression' && WORDING[facts.kind],
    (facts.runs > 1 || !(facts.sameCodePass || isKnownFlake(facts))) && course(analysis, streak),
    facts.repeats > 0 && `Failed ${plural(facts.repeats, 'more time')} on retries or reruns.`,
    likeliest !== 'flaky' && record(streak, ruling),
    likeliest === 'regression' && WORDING[facts.kind],
    likeliest === 'regression' && company(ruling),
    likeliest === 'outage' && facts.struckBefore && 'The same tests have gone down together in other runs.',
    (streak.track.failsAlone || streak.differsAlone) &&
      'Run alone it behaves differently, so reruns say nothing: it may depend on other tests.',
    facts.onlyFiltered && !facts.sameCodePass && 'Seen only in a filtered run: it may need tests that were left out.',
  ];
  return sentences.filter((sentence) => typeof sentence === 'string');
}

function course(analysis: Analysis, streak: Streak): string {
  const label = (at: number): string => runLabel(runAt(analysis, at));
  const { hits, lastGood, endedAt, sameCodePass } = streak;
  const first = runAt(analysis, onsetOf(streak));
  const failed =
    hits.length > 1
      ? `Failed ${hits.length} runs in a row since ${label(onsetOf(streak))}`
      : `First failed in ${runLabel(first)}`;
  const edits = first.dirty && lastGood !== undefined && runAt(analysis, lastGood).dirty !== first.dirty;
  const before = lastGood === undefined ? 'no earlier pass is recorded' : `last passed in ${label(lastGood)}`;
  const after = endedAt !== undefined && !sameCodePass ? `; passed again in ${label(endedAt)}` : '';
  return `${failed}${edits ? ', with uncommitted changes' : ''}; ${before}${after}.`;
}

function record(streak: Streak, { facts, likeliest }: Ruling): string | undefined {
  const others = streak.track.streaks.filter((other) => other !== streak && other.endedAt !== undefined);
  if (isKnownFlake(facts)) {
    const times = plural(others.filter(({ way }) => way === streak.way).length, 'time');
    const tooLong = likeliest === 'regression' ? ', but this streak is too long for that flake' : '';
    return `Has failed this way and recovered ${times} before, against ${plural(facts.passes, 'pass', 'passes')}${tooLong}.`;
  }
  if (facts.unreviewed && facts.knownBreaks >= 0.5) {
    return 'The default branch had this failure and has fixed it: this code may lack the fix.';
  }
  if (facts.otherFlakyWays >= 0.5) return 'The test is known to flake, but with another error: this one is new.';
  if (facts.sameCodePass || others.length > 0) return undefined;
  return facts.passes > 1 ? `Its ${grouped(facts.passes)} other runs all passed.` : undefined;
}

function company({ wave, facts, follows }: Ruling): string | undefined {
  if (follows) return `Began in the same run as ${facts.beside === 'build' ? 'a build error' : 'an outage'}.`;
  if (wave.streaks.length < 2 || (facts.breadth < WIDE && isKnownFlake(facts))) return undefined;
  const top = wave.sharedFrame ? wave.streaks[0]!.way.signature.top : undefined;
  const spread = wave.classes > 1 ? ` in ${wave.classes} classes or files` : '';
  const place = top ? `, all from ${top.function ?? 'code'} in ${fileName(top.file)}` : '';
  return `${plural(wave.streaks.length, 'test')}${spread} began failing this way together${place}.`;
}
