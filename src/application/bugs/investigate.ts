import * as z from 'zod';
import { CLASSIFICATIONS, fiveWhys, investigation, UNANSWERED } from '../../domain/bugs/investigation.js';
import { mapText, toMarkdown } from '../../domain/bugs/prose.js';
import { titleOf, verdictWords } from '../../domain/bugs/write-up.js';
import { markdownText } from '../../domain/markdown.js';
import { plainText, plural } from '../../domain/text.js';
import { BUG_LEDGER } from '../../ports/bug-ledger.js';
import { MASK, WORKSPACE } from '../../ports/workspace.js';
import { WhyredError } from '../../domain/errors.js';
import { heading, list, toned } from '../doc.js';
import { bugFinder } from '../history/verdicts/presenting.js';
import { defineOperation } from '../operation.js';
import { evidenceNeeds, gatherEvidence, subjectArguments } from './gather-evidence.js';

/** The verdicts that speak against each classification. */
const AT_ODDS = { 'product-defect': ['outage'], 'test-issue': ['outage'], environment: ['regression'] };

export const investigate = defineOperation({
  tool: 'write_investigation_report',
  command: 'investigate',
  toolset: 'bugs',
  title: 'Write an investigation report',
  description: 'Save a root-cause write-up of a failure or cluster: timeline, evidence, suspect commits, five whys.',
  effect: 'save',
  input: () =>
    z.strictObject({
      ...subjectArguments,
      classification: z.enum(CLASSIFICATIONS).optional().describe('Your conclusion'),
      action: z.string().max(5_000).optional().describe('What should be done'),
      analysis: z.string().max(200_000).optional().describe('Your reasoning, in Markdown'),
    }),
  positionals: ['testName'],
  example: 'investigate "applies a discount" --classification product-defect --action "Revert the rounding change"',
  needs: { ...evidenceNeeds, ledger: BUG_LEDGER, workspace: WORKSPACE, mask: MASK },

  async run(input, deps, call) {
    const { classification } = input;
    if (input.testName === undefined && input.cause === undefined) {
      throw new WhyredError('input', 'There is nothing to investigate.', 'Give a failed test or a cause.');
    }
    const evidence = await gatherEvidence(input, deps, call);
    const { run, cause } = evidence;
    if (classification && AT_ODDS[classification].includes(cause.verdict)) {
      call.note(`The classification is at odds with the verdict, ${verdictWords(cause)}. The report gives both.`);
    }
    const clean = (text: string): string => deps.mask(plainText(text));
    const prose = investigation(evidence, input, (await bugFinder(deps.ledger))(cause.fingerprints));
    const content = `# Investigation: ${markdownText(clean(titleOf(evidence)))}\n\n${toMarkdown(mapText(prose, clean))}\n`;
    const path = deps.workspace.display(
      await deps.workspace.writeOutput(`investigation-${cause.id}-${run.id}.md`, content),
    );
    return {
      summary: `Wrote ${path}: ${plural(cause.tests.length, 'test')}, judged ${verdictWords(cause)}.`,
      path,
      cause: cause.id,
      verdict: cause.verdict,
      classification,
      fiveWhys: fiveWhys(evidence).map(({ question, answer }) => ({
        question: clean(question),
        answer: answer && clean(answer),
      })),
    };
  },

  render: ({ fiveWhys }) => [
    heading('Five whys'),
    list(
      fiveWhys.map(({ question, answer }) => [toned('strong', question), ' ', answer ?? toned('muted', UNANSWERED)]),
    ),
  ],
});
