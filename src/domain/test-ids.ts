import { baseId, type TestCase } from './test-case.js';

type Named = Pick<TestCase, 'classname' | 'name' | 'project'>;

interface Remembered {
  readonly name: string;
  readonly project?: string;
  readonly id: string;
}

const MOST_REMEMBERED = 50_000;

/**
 * Each class's tests, in the order of its last run. Runs mostly repeat their tests, and comparing a name costs far less
 * than building an id and hashing it anew. It changes no result.
 */
const remembered = new Map<string, Remembered[]>();
let rememberedTests = 0;

/** Gives one run's tests their ids, in report order. */
export function idGiver(): (test: Named) => string {
  if (rememberedTests >= MOST_REMEMBERED) {
    remembered.clear();
    rememberedTests = 0;
  }
  const given = new Set<string>();
  const repeats = new Map<string, number>();
  let classname: string | undefined;
  let row: Remembered[] = [];
  let position = 0;

  function recalledId(test: Named): string {
    if (rememberedTests >= MOST_REMEMBERED) return baseId(test);
    if (test.classname !== classname) {
      classname = test.classname;
      row = remembered.get(classname) ?? remembered.set(classname, []).get(classname)!;
      position = 0;
    }
    const { name, project } = test;
    let known = row[position];
    if (!known) rememberedTests++;
    if (known?.name !== name || known.project !== project) known = row[position] = { name, project, id: baseId(test) };
    position++;
    return known.id;
  }

  return (test) => {
    const base = recalledId(test);
    let id = base;
    for (const { size } = given; given.add(id).size === size;) {
      const count = (repeats.get(base) ?? 1) + 1;
      repeats.set(base, count);
      id = `${base} #${count}`;
    }
    return id;
  };
}
