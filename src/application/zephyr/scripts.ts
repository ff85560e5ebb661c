import * as z from 'zod';
import { WhyredError } from '../../domain/errors.js';
import { plural } from '../../domain/text.js';
import { zephyrGherkin } from '../../domain/zephyr/gherkin.js';
import { authoredHtml } from '../../domain/zephyr/rich-text.js';
import { TEST_MANAGEMENT, type Script } from '../../ports/test-management.js';
import type { Resolved } from '../../ports/token.js';
import { TURNS } from '../../ports/turns.js';
import { WORKSPACE } from '../../ports/workspace.js';
import { code } from '../doc.js';
import { defineOperation, type Call } from '../operation.js';
import { existingCase, name, testCaseKey } from './arguments.js';
import { keepCopy, renderRemoved, replace, type Removed } from './removal.js';

const needs = { zephyr: TEST_MANAGEMENT, inTurn: TURNS, workspace: WORKSPACE };
const replaceSteps = replace.describe("Delete the case's steps, if it has any");
const oneLine = name.regex(/^[^\r\n]*$/, 'It must be one line');

interface Written {
  readonly summary: string;
  readonly key: string;
  readonly removed?: Removed;
}

function write(
  key: string,
  { type, text }: Script,
  replace: boolean,
  deps: Resolved<typeof needs>,
  call: Call,
): Promise<Written> {
  const script = { type, text: type === 'bdd' ? zephyrGherkin(text) : authoredHtml(text) };
  const library = deps.zephyr.open(call);
  return deps.inTurn(key, call, async () => {
    const [, { values: steps }, earlier] = await Promise.all([
      existingCase(library, key),
      library.steps(key),
      library.script(key),
    ]);
    const lost = plural(steps.length, 'step');
    if (steps.length > 0 && !replace) {
      const remedy = 'Nothing was changed. To delete the steps, repeat the call with replace.';
      throw new WhyredError('input', `${key} has ${lost}, which a script would delete.`, remedy);
    }
    const content =
      steps.length > 0 ? { steps } : earlier && earlier.text !== script.text ? { script: earlier } : undefined;
    const removed = content && (await keepCopy(deps.workspace, key, content));
    await library.writeScript(key, script);
    const instead = removed ? ` in place of its ${removed.steps ? lost : 'earlier one'}` : '';
    return { summary: `Gave ${key} a ${type === 'bdd' ? 'BDD' : 'plain'} script${instead}.`, key, removed };
  });
}

export const getTestScript = defineOperation({
  tool: 'get_test_script',
  command: 'zephyr get-test-script',
  toolset: 'zephyr',
  title: "Get a Zephyr test case's script",
  description: "Get a Zephyr test case's plain or BDD script.",
  effect: 'fetch',
  input: () => z.strictObject({ testCaseKey }),
  positionals: ['testCaseKey'],
  example: 'zephyr get-test-script QA-T12',
  needs: { zephyr: TEST_MANAGEMENT },
  async run({ testCaseKey: key }, { zephyr }, call) {
    const library = zephyr.open(call);
    const script = await library.script(key);
    if (script) return { summary: `${key} has a ${script.type === 'bdd' ? 'BDD' : 'plain'} script.`, script };
    await existingCase(library, key);
    return { summary: `${key} has no script. It may have steps: see ${call.nameOf('get_all_test_steps')}.` };
  },
  render: ({ script }) => [script && code(script.text)],
});

export const createTestScript = defineOperation({
  tool: 'create_test_script',
  command: 'zephyr create-test-script',
  toolset: 'zephyr',
  title: "Set a Zephyr test case's script",
  description: "Set a Zephyr test case's plain or BDD script. Returns the script or steps that it replaced.",
  effect: 'send',
  destructive: true,
  input: () =>
    z.strictObject({
      testCaseKey,
      text: z.string().trim().min(1).describe('The script; for bdd, one Gherkin scenario'),
      type: z.enum(['plain', 'bdd']).optional().describe('Default: bdd if the text starts like Gherkin, else plain'),
      replace: replaceSteps,
    }),
  positionals: ['testCaseKey', 'text'],
  fileArgument: 'text',
  example: 'zephyr create-test-script QA-T12 pay.feature --type bdd',
  needs,
  async run({ testCaseKey, text, type, replace }, deps, call) {
    type ??= /^(?:[#@].*\n\s*)*(?:Feature:|Scenario(?: Outline)?:|Given )/.test(text.replaceAll('\r', ''))
      ? 'bdd'
      : 'plain';
    return write(testCaseKey, { type, text }, replace, deps, call);
  },
  render: renderRemoved,
});

export const createBddTestScript = defineOperation({
  tool: 'create_bdd_test_script',
  command: 'zephyr create-bdd-test-script',
  toolset: 'zephyr',
  title: 'Set a BDD script from steps',
  description: "Set a Zephyr test case's BDD script from checked Gherkin lines. Returns what it replaced.",
  effect: 'send',
  destructive: true,
  input: () =>
    z.strictObject({
      testCaseKey,
      feature: oneLine.describe('Feature name; kept as a comment'),
      scenario: oneLine.describe('Scenario name; kept as a comment'),
      steps: z.array(z.string()).min(1).describe('Lines that start with Given, When, Then, And or But'),
      replace: replaceSteps,
    }),
  positionals: ['testCaseKey', 'steps'],
  example:
    'zephyr create-bdd-test-script QA-T12 --feature Checkout --scenario "Pay by card" "Given a cart" "Then I can pay"',
  needs,
  async run({ testCaseKey, feature, scenario, steps, replace }, deps, call) {
    const text = [`Feature: ${feature}`, `Scenario: ${scenario}`, ...steps].join('\n');
    return write(testCaseKey, { type: 'bdd', text }, replace, deps, call);
  },
  render: renderRemoved,
});
