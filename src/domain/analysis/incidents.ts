import { ranOn, refAt, runAt, type Analysis } from './analysis.js';
import type { Incident, Suspect } from './findings.js';
import { fileName, projectFrames } from './frames.js';
import { byCause } from './kinship.js';
import { lastHit, type Streak } from './streaks.js';
import { byUrgency, causesOf } from './triage.js';

/** A test that so many whole runs lack has been removed or renamed. */
const GONE_AFTER = 3;
const STACKS_READ = 20;

export interface IncidentQuery {
  readonly branch?: string;
  /** Also those that have been fixed. */
  readonly fixed?: boolean;
}

/** A branch's regressions, by default the home branch's, in every environment: open ones first. */
export function incidentsOf(analysis: Analysis, { branch, fixed }: IncidentQuery): Incident[] {
  const broken = [...analysis.rulings]
    .filter(([streak, { verdict }]) => verdict === 'regression' && ranOn(analysis, streak, branch ?? analysis.home))
    .map(([streak]) => streak)
    .filter((streak) => (streak.endedAt === undefined ? !isGone(analysis, streak) : fixed));
  const groups = byCause(analysis, broken, ({ endedAt }) => String(endedAt === undefined));
  const [open, closed] = [true, false].map((wanted) =>
    groups.filter(([one]) => (one!.endedAt === undefined) === wanted),
  );
  // Named apart, so that an open one has the id that triage gives it.
  const causes = [...causesOf(analysis, open!), ...causesOf(analysis, closed!)];
  return [...open!, ...closed!]
    .map((streaks, i): Incident => {
      const ends = streaks.map(({ endedAt }) => endedAt ?? -1);
      const end = ends.reduce((a, b) => Math.max(a, b));
      const frames = streaks.slice(0, STACKS_READ).map((streak) => projectFrames(lastHit(streak).failure.error.stack));
      const byDepth = frames.flatMap((stack) => [...stack.entries()]).sort((a, b) => a[0] - b[0]);
      return {
        ...causes[i]!,
        suite: analysis.history.suite,
        files: [...new Set(byDepth.map(([, { file }]) => file))],
        fixedIn: end < 0 ? undefined : refAt(analysis, end),
      };
    })
    .sort(openFirst);
}

export function openFirst(a: Incident, b: Incident): number {
  return Number(a.fixedIn !== undefined) - Number(b.fixedIn !== undefined) || byUrgency(a, b);
}

function isGone(analysis: Analysis, { line, track }: Streak): boolean {
  const last = line.steps.findLastIndex(({ at }) => track.statuses[at] !== 0);
  const whole = line.steps
    .slice(last + 1)
    .filter(({ at }) => ['passed', 'failed'].includes(runAt(analysis, at).outcome));
  return whole.length >= GONE_AFTER;
}

/** Commits that touch the file that threw come first, then those that touch its callers, then what tests are named after. */
export function rankSuspects(
  commits: readonly (Omit<Suspect, 'touches'> & { readonly files: readonly string[] })[],
  stackFiles: readonly string[],
): Suspect[] {
  const byName = Map.groupBy(stackFiles.entries(), ([, file]) => fileName(file));
  const subjects = new Set(stackFiles.map(subjectOf));
  const depthOf = (path: string): number | undefined =>
    byName.get(fileName(path))?.find(([, file]) => endsWithPath(file, path) || endsWithPath(path, file))?.[0];
  return commits
    .map(({ sha, author, subject, files }) => {
      const touches = files.filter((path) => depthOf(path) !== undefined);
      const related = files.some((path) => subjects.has(subjectOf(path))) ? stackFiles.length : Number.MAX_SAFE_INTEGER;
      const depth = touches.reduce((least, path) => Math.min(least, depthOf(path)!), related);
      return { suspect: { sha, author, subject, touches }, depth };
    })
    .sort((a, b) => a.depth - b.depth)
    .map(({ suspect }) => suspect);
}

function endsWithPath(path: string, end: string): boolean {
  return `/${path}`.endsWith(`/${end.replace(/^(?:\.{1,2}\/)+/, '')}`);
}

/** "cart" for cart.ts, cart.spec.ts, test_cart.py and CartTest.java. */
function subjectOf(path: string): string {
  return fileName(path)
    .toLowerCase()
    .replace(/\..*/, '')
    .replace(/^test_?|[_-]?(?:tests?|spec)$/g, '');
}
