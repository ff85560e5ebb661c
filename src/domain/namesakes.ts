import { groupsOf } from './analysis/grouping.js';
import { baseId, type TestResult } from './test-case.js';

/**
 * Namesakes are numbered in the order of their run, so one that ran without the others would take the first one's id.
 * This gives each the id that it has in the whole run.
 */
export function numberedAsIn(whole: readonly TestResult[], part: readonly TestResult[]): TestResult[] {
  const known = new Map(groupsOf(whole, baseId).map((namesakes) => [baseId(namesakes[0]!), namesakes]));
  const ids = new Map<TestResult, string>();
  for (const ran of groupsOf(part, baseId)) {
    const unclaimed = [...(known.get(baseId(ran[0]!)) ?? [])];
    if (unclaimed.length <= ran.length) continue;
    const twins = ran.map(({ file, selector }) => {
      const at = unclaimed.findIndex((twin) => twin.file === file && (twin.selector ?? selector) === selector);
      return at < 0 ? undefined : unclaimed.splice(at, 1)[0];
    });
    if (twins.every((twin) => twin !== undefined)) ran.forEach((test, i) => ids.set(test, twins[i]!.id));
  }
  return part.map((test) => ({ ...test, id: ids.get(test) ?? test.id }));
}
