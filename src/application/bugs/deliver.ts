import { basename } from 'node:path';
import type { BugReport } from '../../domain/bugs/bug.js';
import { messageOf, WhyredError } from '../../domain/errors.js';
import { plural, someOf } from '../../domain/text.js';
import { BUG_LEDGER } from '../../ports/bug-ledger.js';
import { BUG_TRACKER, DRAFTS } from '../../ports/bug-tracker.js';
import type { Resolved } from '../../ports/token.js';
import { MASK } from '../../ports/workspace.js';
import type { Call } from '../operation.js';
import { safeToSend } from './compose-bug.js';
import { fileBug, FILING_POLICY, type Filing } from './file-bug.js';

export const deliveryNeeds = {
  tracker: BUG_TRACKER,
  drafts: DRAFTS,
  ledger: BUG_LEDGER,
  policy: FILING_POLICY,
  mask: MASK,
};
type Deps = Resolved<typeof deliveryNeeds>;

export interface Delivery {
  readonly summary: string;
  readonly action: Filing['action'] | 'drafted';
  readonly tracker: string;
  readonly title: string;
  readonly key?: string;
  readonly url?: string;
  /** The draft's file. */
  readonly draft?: string;
  readonly attached?: readonly string[];
}

export interface DeliveryOptions {
  readonly force?: boolean;
  /** A digest of what the caller wrote about a test. A draft keeps every wording; a tracker gets one comment a run. */
  readonly words?: string;
}

const DRAFT_WORDS: Partial<Record<Filing['action'], string>> = {
  created: 'Saved a draft:',
  commented: 'Added to this cause’s draft:',
};

export function canFile({ tracker, drafts }: Pick<Deps, 'tracker' | 'drafts'>): boolean {
  return tracker !== drafts && tracker.lacks.length === 0;
}

/** Files the bug if the tracker is set up, and otherwise, or when that fails, keeps it as a draft. */
export async function deliver(report: BugReport, options: DeliveryOptions, deps: Deps, call: Call): Promise<Delivery> {
  const { tracker, drafts, ledger, policy } = deps;
  const { words, force } = options;
  const saveDraft = (): Promise<Filing> => {
    const sightings = [...report.sightings, ...(words ? [words] : [])];
    return fileBug({ ...report, sightings }, drafts, { ...policy, ledger }, call);
  };

  if (!canFile(deps)) {
    const { action, bug } = await saveDraft();
    const why = tracker === drafts ? '' : ` Nothing was sent: ${tracker.name} needs ${tracker.lacks.join(', ')}.`;
    const did = DRAFT_WORDS[action] ?? 'This bug is drafted already:';
    return {
      summary: `${did} ${bug.key}.${why}`,
      action: 'drafted',
      tracker: 'drafts',
      title: bug.title,
      draft: bug.key,
    };
  }

  let filing: Filing;
  try {
    filing = await fileBug(report, tracker, { ...policy, ledger, force }, call);
  } catch (error) {
    if (!(error instanceof WhyredError) || error.kind === 'cancelled') throw error;
    const { bug } = await saveDraft();
    const message = `${error.message.replace(/\.?$/, '.')} The bug is kept as a draft: ${bug.key}.`;
    throw new WhyredError(error.kind, message, `${error.remedy ?? ''} "whyred bug --drafts" files it later.`.trim());
  }
  if (filing.action !== 'created' && filing.action !== 'linked') {
    if (words && filing.action === 'unchanged') call.note('Your summary and description were not added to it.');
    if (report.priority) call.note('It keeps the priority that it has.');
  }
  // A damaged draft must not turn a filed bug into an error.
  const superseded = await (await drafts.open(call)).find(report.fingerprints).catch(() => []);
  for (const { key } of superseded) await retire(key, deps);
  return described(filing, tracker.name);
}

async function retire(draft: string, { drafts, ledger }: Deps): Promise<void> {
  await drafts.archive(draft);
  for (const { tracker, fingerprint, key } of await ledger.list()) {
    if (key === draft) await ledger.update(tracker, fingerprint, () => undefined);
  }
}

function described({ action, bug, earlier, attached }: Filing, tracker: string): Delivery {
  const { key, url, title, state } = bug;
  const closed =
    state === 'declined'
      ? 'It was closed without a fix'
      : 'It was closed, and this failure does not show that it came back';
  const summary = {
    created: `Filed ${key} in ${tracker}.`,
    linked: `Filed ${key} in ${tracker}, linked to ${earlier?.key}, which had this cause and is closed.`,
    reopened: `Reopened ${key} in ${tracker}: its cause came back.`,
    commented: `This cause is ${key} in ${tracker} already, so a comment was added.`,
    unchanged: `This is ${key} in ${tracker} already, so nothing was added.`,
  }[action];
  const ending = state === 'open' ? '' : ` ${closed}, so it stays closed; "force" reopens it.`;
  return { summary: summary + ending, action, tracker, key, url, title, attached };
}

export interface SavedDraft extends Partial<Omit<Delivery, 'summary'>> {
  readonly draft: string;
  readonly error?: string;
}

export interface DraftsOutcome {
  readonly summary: string;
  readonly drafts: readonly SavedDraft[];
}

/** Files the named draft, or all of them. One that fails stays a draft and does not stop the others. */
export async function fileDrafts(
  { draft, preview, force }: { draft?: string; preview?: boolean; force?: boolean },
  deps: Deps,
  call: Call,
): Promise<DraftsOutcome> {
  const { tracker, drafts, ledger, policy, mask } = deps;
  const saved = await drafts.list();
  const keys = draft === undefined ? saved : saved.filter((key) => basename(key).includes(basename(draft)));
  if (draft !== undefined && keys.length !== 1) {
    const message = `${keys.length === 0 ? 'No draft matches' : 'Several drafts match'} "${draft}".`;
    const listed = someOf((keys.length > 0 ? keys : saved).map((key) => basename(key)));
    throw new WhyredError('input', message, listed ? `Drafts: ${listed}.` : undefined);
  }
  if (keys.length === 0) return { summary: 'There are no saved drafts.', drafts: [] };
  if (!preview && !canFile(deps)) {
    const remedy =
      tracker === drafts ? 'Set "tracker" in the config.' : `${tracker.name} needs ${tracker.lacks.join(', ')}.`;
    throw new WhyredError('config', `No tracker is set up to file ${plural(keys.length, 'draft')} in.`, remedy);
  }
  // Wrong credentials are one error, not one for each draft.
  if (!preview) await tracker.open(call);

  const outcomes: SavedDraft[] = [];
  for (const key of keys) {
    call.progress({ message: `Filing ${basename(key)}`, done: outcomes.length, total: keys.length });
    try {
      const report = safeToSend(await drafts.read(key), mask, policy.labels);
      const filing = preview ? undefined : await fileBug(report, tracker, { ...policy, ledger, force }, call);
      if (filing) await retire(key, deps);
      outcomes.push({ draft: key, title: report.title, ...(filing && described(filing, tracker.name)) });
    } catch (error) {
      if (!(error instanceof WhyredError) || error.kind === 'cancelled') throw error;
      outcomes.push({ draft: key, error: `${messageOf(error)} ${error.remedy ?? ''}`.trim() });
    }
  }
  const filed = outcomes.filter(({ action }) => action).length;
  const summary = preview
    ? `${plural(keys.length, 'draft')} saved. Nothing was sent.`
    : `Filed ${filed} of ${plural(keys.length, 'draft')} in ${tracker.name}.`;
  return { summary, drafts: outcomes };
}
