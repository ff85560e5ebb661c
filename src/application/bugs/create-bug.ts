import * as z from 'zod';
import { wordsDigest } from '../../domain/bugs/bug.js';
import { toMarkdown } from '../../domain/bugs/prose.js';
import { mayBeDefect, verdictWords, type Evidence } from '../../domain/bugs/write-up.js';
import { WhyredError } from '../../domain/errors.js';
import { WORKSPACE } from '../../ports/workspace.js';
import { code, fields, list, table, toned } from '../doc.js';
import { bugFinder } from '../history/verdicts/presenting.js';
import { defineOperation, type Call, type Operation } from '../operation.js';
import { composeBug, safeToSend } from './compose-bug.js';
import { canFile, deliver, deliveryNeeds, fileDrafts, type Delivery, type SavedDraft } from './deliver.js';
import { evidenceNeeds, gatherEvidence, subjectArguments } from './gather-evidence.js';

export const TRACKER_KINDS = ['jira', 'github', 'gitlab'] as const;
export type TrackerKind = (typeof TRACKER_KINDS)[number];

const NAMES = { jira: 'Jira', github: 'GitHub', gitlab: 'GitLab' };

interface BugResult extends Partial<Omit<Delivery, 'action'>> {
  readonly summary: string;
  readonly action?: Delivery['action'] | 'preview';
  readonly cause?: string;
  readonly verdict?: string;
  readonly priority?: string;
  readonly labels?: readonly string[];
  readonly attachments?: readonly string[];
  readonly body?: string;
  readonly drafts?: readonly SavedDraft[];
}

export function createBug(kind: TrackerKind): Operation {
  return defineOperation({
    tool: `create_${kind}_bug`,
    command: 'bug',
    toolset: 'bugs',
    title: 'File a bug',
    description: `File one ${NAMES[kind]} bug per cause, with a failure's evidence. A known cause gets a comment instead. Without credentials it saves a draft.`,
    effect: 'send',
    input: () =>
      z.strictObject({
        summary: z.string().trim().min(1).max(2_000).optional().describe('Title; optional with a test or cause'),
        description: z.string().max(200_000).optional().describe('Markdown, put above the evidence'),
        priority: z.string().trim().min(1).max(100).optional().describe('Such as High'),
        labels: z.array(z.string().max(255)).max(50).optional().describe('Extra labels'),
        ...subjectArguments,
        preview: z.boolean().optional().describe('Show it; send nothing'),
        force: z.boolean().optional().describe('File even a flake or outage'),
        traces: z.boolean().optional().describe('Attach traces too (they hold cookies)'),
        drafts: z.boolean().optional().describe('File every saved draft'),
        draft: z.string().min(1).optional().describe('File the saved draft with this name'),
      }),
    positionals: ['testName'],
    cliOnly: ['drafts', 'draft'],
    example: 'bug "applies a discount" --priority High',
    needs: { ...evidenceNeeds, ...deliveryNeeds, workspace: WORKSPACE },

    async run(given, deps, call): Promise<BugResult> {
      const { summary, description, preview, force } = given;
      const hasSubject = given.testName !== undefined || given.cause !== undefined;
      if (given.drafts || given.draft !== undefined) {
        if (!hasSubject && [summary, description, given.priority, given.labels].every((value) => value === undefined)) {
          return fileDrafts(given, deps, call);
        }
        throw new WhyredError('input', 'Saved drafts are filed as they stand.', 'Edit their files to change them.');
      }
      if (!hasSubject && summary === undefined) {
        throw new WhyredError('input', 'There is nothing to file.', 'Give a failed test, a cause or a summary.');
      }

      const evidence = hasSubject ? await gatherEvidence(given, deps, call) : undefined;
      const objection = evidence && !force ? objectionTo(evidence, call) : undefined;
      if (objection && !preview) throw objection;
      if (objection) call.note(`${objection.message} ${objection.remedy}`);
      const report = safeToSend(composeBug(given, evidence, deps.mask), deps.mask, deps.policy.labels);
      const about = { cause: evidence?.cause.id, verdict: evidence?.cause.verdict };
      const known = preview || !canFile(deps) ? (await bugFinder(deps.ledger))(report.fingerprints) : undefined;
      if (known && !known.draft) call.note(`This cause was filed before, as ${known.key}.`);

      if (preview) {
        const { title, priority, labels } = report;
        const attachments = report.attachments.map((path) => deps.workspace.display(path));
        const shown = { title, priority, labels, attachments, body: toMarkdown(report.body) };
        return { summary: 'A preview: nothing was sent or saved.', action: 'preview', ...about, ...shown };
      }
      const words = evidence && (summary || description) ? wordsDigest(summary, description) : undefined;
      const delivery = await deliver(report, { force, words }, deps, call);
      if (evidence?.cause.verdict === 'undecided') {
        call.note(`The verdict is ${verdictWords(evidence.cause)}. ${call.nameOf('rerun_failures')} can settle it.`);
      }
      return { ...delivery, ...about };
    },

    render: ({ title, url, priority, labels, attached, attachments, body, drafts = [] }) => [
      fields({
        Title: title,
        Link: url,
        Priority: priority,
        Labels: labels?.join(', ') || undefined,
        Attachments: (attached ?? attachments)?.join(', ') || undefined,
      }),
      body && code(body),
      table(
        ['Title', 'Outcome', 'Where'],
        drafts.flatMap(({ draft, title, action, key, url }) =>
          title ? [[title, action ?? 'saved', url ?? key ?? draft]] : [],
        ),
      ),
      list(drafts.flatMap(({ draft, error }) => (error ? [[toned('bad', `${draft}: `), error]] : []))),
    ],
    exitCode: ({ drafts }) => (drafts?.some(({ error }) => error) ? 2 : 0),
  });
}

function objectionTo({ cause, test, cluster }: Evidence, call: Call): WhyredError | undefined {
  const settled = cluster?.kind === 'outage' || cluster?.kind === 'intermittent' ? cluster : undefined;
  if (mayBeDefect(cause) && !settled) return undefined;
  const judged = settled
    ? `belongs to an ${settled.kind} cluster`
    : `is judged ${cause.verdict === 'outage' ? 'an ' : ''}${verdictWords(cause)}`;
  return new WhyredError(
    'input',
    `${test.id} ${judged}, so it is not filed as a product defect. ${(settled ?? cause).evidence[0] ?? ''}`.trim(),
    `To file it all the same, ${call.origin === 'cli' ? 'add --force' : 'pass force: true'}.`,
  );
}
