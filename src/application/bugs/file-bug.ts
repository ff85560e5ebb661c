import { setTimeout as sleep } from 'node:timers/promises';
import type { BugReport } from '../../domain/bugs/bug.js';
import { link, paragraph } from '../../domain/bugs/prose.js';
import { messageOf, WhyredError } from '../../domain/errors.js';
import type { BugLedger, FiledBug } from '../../ports/bug-ledger.js';
import type { BugTracker, TrackedBug, TrackerProject } from '../../ports/bug-tracker.js';
import { token } from '../../ports/token.js';
import type { Work } from '../../ports/work.js';
import { withClaim, type Claim } from './claim.js';

export interface FilingPolicy {
  /** Whether a closed bug that comes back is reopened, rather than followed by a linked one. */
  readonly reopen: boolean;
  /** Added to every bug. */
  readonly labels: readonly string[];
  /** How long a claim outlives its process, or a write whose reply was lost. */
  readonly leaseMs: number;
}

export const FILING_POLICY = token<FilingPolicy>('FilingPolicy');

export interface Filing {
  /** `linked` is a new bug that follows a closed one. `unchanged` found nothing new to say. */
  readonly action: 'created' | 'linked' | 'commented' | 'reopened' | 'unchanged';
  readonly bug: TrackedBug;
  readonly earlier?: TrackedBug;
  readonly attached?: readonly string[];
}

export interface FilingOptions extends FilingPolicy {
  readonly ledger: BugLedger;
  /** Reopens a closed bug whatever the reason and time of its closing. */
  readonly force?: boolean;
}

interface Context extends FilingOptions {
  readonly tracker: BugTracker;
  readonly project: TrackerProject;
  readonly claim: Claim;
  readonly work: Work;
}

const REMEMBERED = { runs: 50, tests: 200 };
/** When to look for a write whose reply was lost, as parts of the lease. */
const LOOKS = [0, 0.02, 0.08];

/** Files a cause's bug, or adds the news to the one that it has. */
export async function fileBug(
  report: BugReport,
  tracker: BugTracker,
  options: FilingOptions,
  work: Work,
): Promise<Filing> {
  const project = await tracker.open(work);
  const subject = { tracker: project.id, fingerprint: report.fingerprints[0]!, title: report.title };
  return withClaim(options, subject, work, async (claim) => {
    const context = { ...options, tracker, project, claim, work };
    const records = (await options.ledger.list()).filter(
      ({ tracker, fingerprint }) => tracker === project.id && report.fingerprints.includes(fingerprint),
    );
    const bug = await existingBug(report, records, project);
    if (!bug) return create(report, context);
    const remembered = records.flatMap(({ key, reportedRuns }) => (key === bug.key ? reportedRuns : []));
    return addTo((await project.amend?.(bug, report)) ?? bug, report, remembered, context);
  });
}

/** The ledger knows a bug whose markers were edited away; the tracker knows those of other machines. */
async function existingBug(
  { fingerprints }: BugReport,
  records: readonly FiledBug[],
  project: TrackerProject,
): Promise<TrackedBug | undefined> {
  // Each is read by key, since what search says of a bug's state may be stale.
  const readAll = async (bugs: readonly { key?: string }[]): Promise<TrackedBug[]> => {
    const keys = [...new Set(bugs.flatMap(({ key }) => key ?? []))];
    return (await Promise.all(keys.map((key) => project.get(key)))).flatMap((bug) => bug ?? []);
  };
  const known = await readAll(records);
  const bugs = known.some(isOpen) ? known : await readAll([...known, ...(await project.find(fingerprints))]);
  return bugs.find(isOpen) ?? bugs.sort((a, b) => (a.closedAt ?? 0) - (b.closedAt ?? 0)).at(-1);
}

function isOpen({ state }: TrackedBug): boolean {
  return state === 'open';
}

async function create(report: BugReport, context: Context, earlier?: TrackedBug): Promise<Filing> {
  const { project, work } = context;
  const openBugs = async (): Promise<TrackedBug[]> =>
    (await project.find(report.fingerprints)).filter((bug) => isOpen(bug) && bug.key !== earlier?.key);
  const preface = earlier ? [paragraph('This came back after ', link(earlier.key, earlier.url), ' was closed.')] : [];
  const bug = await writeOnce(
    () => project.create({ ...report, body: [...preface, ...report.body] }),
    async () => (await openBugs()).at(-1),
    context,
  );
  await remember(bug, report, context, { isNew: true });

  const tolerate = (what: string) => (error: unknown) => void work.note(`${what}: ${messageOf(error)}`);
  // Machines that share no store can both find nothing and both create. The later one withdraws.
  const [oldest] = (await openBugs().catch(tolerate('The check for a simultaneous duplicate failed'))) ?? [];
  const first = oldest && oldest.key !== bug.key ? await project.get(oldest.key) : undefined;
  if (first && isOpen(first)) {
    await project.comment(
      bug,
      [paragraph('A duplicate of ', link(first.key, first.url), ', filed at the same moment.')],
      [],
    );
    const fate = (await project.move(bug, 'declined')) ? 'was closed' : 'should be closed';
    work.note(`Another machine filed ${first.key} at the same moment, so ${bug.key} ${fate} as its duplicate.`);
    return addTo(first, report, [], context);
  }
  if (earlier) await project.link?.(bug, earlier).catch(tolerate(`It was not linked to ${earlier.key}`));
  const attached = await project.attach?.(bug, report.attachments);
  return { action: earlier ? 'linked' : 'created', bug, earlier, attached };
}

async function addTo(
  bug: TrackedBug,
  report: BugReport,
  remembered: readonly string[],
  context: Context,
): Promise<Filing> {
  const { project, force } = context;
  const { sightings } = report;
  const allIn = (reported: readonly string[]): boolean => sightings.every((sighting) => reported.includes(sighting));
  const isNews = !allIn(remembered) && !allIn(await project.sightings(bug));
  // A run from before the closing says nothing about the fix. Without a run, filing again is itself the news.
  const afterClosing = (isNews || sightings.length === 0) && report.seenAt >= (bug.closedAt ?? 0);
  const cameBack = !isOpen(bug) && (force || (bug.state === 'closed' && afterClosing));

  if (cameBack && !(context.reopen && (await reopen(bug, context)))) return create(report, context, bug);
  const comments = isNews || cameBack;
  if (comments) {
    await writeOnce(
      () => project.comment(bug, report.recurrence, sightings).then(() => true),
      async () => allIn(await project.sightings(bug)) || undefined,
      context,
    );
  }
  await remember(bug, report, context);
  if (cameBack) return { action: 'reopened', bug: { ...bug, state: 'open' } };
  return { action: comments ? 'commented' : 'unchanged', bug };
}

function reopen(bug: TrackedBug, context: Context): Promise<boolean> {
  const { project } = context;
  const reopened = async (): Promise<true | undefined> => (await project.get(bug.key))?.state === 'open' || undefined;
  // A refusal may only mean that someone else has just reopened it.
  return writeOnce(async () => (await project.move(bug, 'open')) || ((await reopened()) ?? false), reopened, context);
}

/** No tracker has idempotency keys, so after a lost reply the write's result is looked for and the write is not repeated. */
async function writeOnce<T>(
  write: () => Promise<T>,
  lookForResult: () => Promise<T | undefined>,
  { tracker, claim, leaseMs, work }: Context,
): Promise<T> {
  try {
    return await write();
  } catch (error) {
    if (!tracker.mayHaveWorked(error)) throw error;
    for (const part of work.signal.aborted ? [] : LOOKS) {
      await sleep(part * leaseMs);
      const result = await lookForResult().catch(() => undefined);
      if (result !== undefined) return result;
    }
    claim.linger();
    if (work.signal.aborted) throw error;
    const message = `${messageOf(error).replace(/\.?$/, '.')} It may yet take effect.`;
    throw new WhyredError('upstream', message, 'Try again: whyred looks for the result before it writes.');
  }
}

async function remember(
  { key, id, url, title, fingerprints: marked }: TrackedBug,
  { fingerprints, tests, sightings }: BugReport,
  { ledger, project }: Context,
  { isNew = false } = {},
): Promise<void> {
  for (const fingerprint of fingerprints) {
    await ledger.update(project.id, fingerprint, (stored) => {
      // Two causes that have a bug each keep it, even if one run's failures make them look like one.
      if (stored?.key !== undefined && stored.key !== key && !isNew && !marked.includes(fingerprint)) return stored;
      const before = stored?.key === key && !isNew ? stored : undefined;
      return {
        tracker: project.id,
        fingerprint,
        state: 'filed',
        claim: stored?.claim,
        key,
        id,
        url,
        title,
        tests: [...new Set([...tests, ...(before?.tests ?? [])])].slice(0, REMEMBERED.tests),
        reportedRuns: [...new Set([...sightings, ...(before?.reportedRuns ?? [])])].slice(0, REMEMBERED.runs),
        updatedAt: Date.now(),
      };
    });
  }
}
