import { WhyredError } from '../errors.js';
import { clip } from '../text.js';

const HEADER = /^(?:Feature|Rule|Background|Scenario(?: Outline| Template)?|Example):/;
const STEP = /^(?:Given|When|Then|And|But|\*) +\S/;
const FENCE = /^(?:"""|```)/;

function refusal(message: string): WhyredError {
  const remedy =
    'Start each step with Given, When, Then, And or But. Table rows, """ blocks, Examples: and # comments may follow.';
  return new WhyredError('input', message, remedy);
}

/**
 * Checks one scenario, and gives it as Zephyr takes it. Zephyr refuses Feature and Scenario lines, since the case is
 * the scenario, so those and the tags and prose around them become comments.
 */
export function zephyrGherkin(text: string): string {
  let [steps, scenarios, inHeader] = [0, 0, false];
  let fence: string | undefined;
  const lines = text.split(/\r\n?|\n/).map((written) => {
    const line = written.trim();
    const shown = `"${clip(line, 80)}"`;
    if (fence !== undefined) {
      if (line === fence) fence = undefined;
      return written;
    }
    if (line === '' || line.startsWith('#')) return line;
    if (HEADER.test(line)) {
      if (/^(Scenario|Example)/.test(line) && ++scenarios > 1) {
        throw new WhyredError(
          'input',
          `${shown} starts a second scenario.`,
          'A test case holds one: make a case for each.',
        );
      }
      inHeader = /^(Feature|Rule)/.test(line);
      return `# ${line}`;
    }
    if (STEP.test(line)) {
      if (steps++ === 0 && /^(And|But)/.test(line)) throw refusal(`The first step, ${shown}, continues nothing.`);
      inHeader = false;
      return line;
    }
    if (inHeader || line.startsWith('@')) return `# ${line}`;
    if (steps > 0 && FENCE.test(line)) fence = line.slice(0, 3);
    else if (steps === 0 || !/^(\|.*\||(Examples|Scenarios):.*)$/.test(line))
      throw refusal(`${shown} is not a Gherkin step.`);
    return written;
  });
  if (fence !== undefined) throw refusal(`A ${fence} block is never closed.`);
  if (steps === 0) throw refusal('The script has no step.');
  return lines.join('\n').trim();
}
