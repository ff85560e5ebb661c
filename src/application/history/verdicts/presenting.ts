import { runLabel, type RunRef } from '../../../domain/run.js';
import type { BugLedger, FiledBug } from '../../../ports/bug-ledger.js';

export type BriefRef = Pick<RunRef, 'id' | 'build' | 'commit'>;
export type KnownBug = Pick<FiledBug, 'key' | 'url'> & { readonly draft?: true };

export function briefRef({ id, build, commit }: RunRef): BriefRef {
  return { id, build, commit };
}

export function rangeOf(lastGood: BriefRef | undefined, firstBad: BriefRef): string {
  return `first bad ${runLabel(firstBad)}, ${lastGood ? `last good ${runLabel(lastGood)}` : 'no pass recorded'}`;
}

/** Looks up the bug filed under any of a cause's fingerprints. One in a tracker outranks a draft. */
export async function bugFinder(ledger: BugLedger): Promise<(fingerprints: readonly string[]) => KnownBug | undefined> {
  const filed = (await ledger.list()).filter(({ state }) => state === 'filed');
  const [drafts, tracked] = [true, false].map(
    (wanted) =>
      new Map(filed.filter(({ tracker }) => (tracker === 'drafts') === wanted).map((bug) => [bug.fingerprint, bug])),
  );
  return (fingerprints) => {
    const [bug] = [tracked!, drafts!].flatMap((bugs) => fingerprints.flatMap((print) => bugs.get(print) ?? []));
    return bug && { key: bug.key, url: bug.url, draft: bug.tracker === 'drafts' || undefined };
  };
}

export function bugLine({ key, url, draft }: KnownBug): string {
  return [draft && 'drafted in', key, url].filter(Boolean).join(' ');
}

/** "a, b, c and 4 more", where `names` may have been cut and `count` has not. */
export function namesOf(names: readonly string[], count: number, most = 3): string {
  const shown = names.slice(0, most);
  return count > shown.length ? `${shown.join(', ')} and ${count - shown.length} more` : shown.join(', ');
}

/** Tells suites apart only where there are several. */
export function suiteNamer(items: readonly { readonly suite: string }[]): (suite: string) => string | undefined {
  const several = items.some(({ suite }) => suite !== items[0]!.suite);
  return (suite) => (several ? suite : undefined);
}
