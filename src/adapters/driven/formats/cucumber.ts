import type { TestCase } from '../../../domain/test-case.js';
import { errorOf, testCase } from './cases.js';
import type { Findings } from './findings.js';
import { listOf, textOf, type Json, type JsonFormat } from './format.js';
import { joined } from './strings.js';

const NOT_FAILED = new Set(['passed', 'skipped', 'pending', 'untested']);

/** Behave also gives features and scenarios a status, which is all that shows a failed hook. */
const isBad = (status: unknown): boolean => !!status && !NOT_FAILED.has(textOf(status).toLowerCase());

export const cucumber: JsonFormat = {
  name: 'cucumber-json',
  recognises: (json) =>
    listOf(json).some(
      (feature) => Array.isArray(feature?.elements) && !!(feature.keyword ?? feature.uri ?? feature.name),
    ),
  read(json, out) {
    for (const feature of listOf(json)) {
      let background: Json[] = [];
      for (const element of listOf(feature.elements)) {
        if (textOf(element.type ?? element.keyword).toLowerCase() === 'background') {
          // Behave lists the background once without results, and repeats its steps in each scenario.
          background = stepsOf(element).filter(({ result }) => result);
          continue;
        }
        out.metadata.time(element.start_timestamp);
        out.add(caseOf(feature, element, [...background, ...stepsOf(element)], out));
        background = [];
      }
      if (isBad(feature.status) && !out.showsFailure)
        out.failure(`${textOf(feature.name)} failed outside any scenario`);
    }
  },
};

/** Steps and hooks alike, in the order that they ran. */
function stepsOf({ before, steps, after }: Json): Json[] {
  const own = listOf(steps).flatMap((step) => [...listOf(step.before), step, ...listOf(step.after)]);
  return [...listOf(before), ...own, ...listOf(after)];
}

function caseOf(feature: Json, scenario: Json, steps: readonly Json[], out: Findings): TestCase {
  const statusOf = (step: Json): string => textOf(step.result?.status).toLowerCase() || 'skipped';
  const bad = steps.find((step) => statusOf(step) === 'failed') ?? steps.find((step) => isBad(statusOf(step)));
  const unrun = steps.find((step) => statusOf(step) !== 'passed');
  const titleOf = (step: Json): string => `${textOf(step.keyword).trim()} ${textOf(step.name)}`.trim() || 'A hook';
  const said = bad && joined([bad.result.error_message].flat().map(textOf));
  const file = textOf(feature.uri ?? feature.location).replace(/^(file|classpath):|:\d+$/g, '');
  // Nanoseconds, except from Behave, which gives `location` in place of `uri` and counts seconds.
  const perMillisecond = feature.location && !feature.uri ? 1e-3 : 1e6;
  return testCase({
    classname: textOf(feature.name) || file,
    name: textOf(scenario.name),
    group: textOf(feature.name) || file,
    file,
    line: Number(scenario.line),
    status: bad || isBad(scenario.status) ? 'failed' : unrun || steps.length === 0 ? 'skipped' : 'passed',
    durationMs: steps.reduce((sum: number, step) => sum + (Number(step.result?.duration) || 0), 0) / perMillisecond,
    error: bad
      ? errorOf('', said || `"${titleOf(bad)}" is ${statusOf(bad)}.`)
      : errorOf(`No step failed, but the scenario ended as "${textOf(scenario.status)}".`),
    output:
      bad &&
      joined(steps.flatMap((step) => [`${statusOf(step)}: ${titleOf(step)}`, ...listOf(step.output).map(textOf)])),
    attachments: steps
      .flatMap(({ embeddings }) => listOf(embeddings))
      .map(({ name, mime_type, media }) =>
        out.attachment(textOf(name) || 'embedded in the report', '', textOf(mime_type ?? media?.type)),
      ),
    skipReason: unrun && `"${titleOf(unrun)}" is ${statusOf(unrun)}.`,
    tags: listOf(scenario.tags).map((tag) => textOf(tag?.name ?? tag)),
  });
}
