import { baseId, type TestCase } from './test-case.js';

type Named = Pick<TestCase, 'classname' | 'name' | 'project'>;

interface Holder {
  readonly id: string;
  /** The last test to have this as its `baseId`. */
  classname: string | undefined;
  name: string | undefined;
  project: string | undefined;
  /** The last run in which the id was given out. */
  run: number;
  /** The holder of the test that came next in that run. */
  next: Holder | undefined;
}

const MOST_REMEMBERED = 100_000;

/**
 * The ids given out lately. Runs mostly repeat their tests in order, and comparing names with the expected ones costs
 * far less than building an id and hashing it anew. It changes no result.
 */
const holders = new Map<string, Holder>();
let runs = 0;

function holderOf(id: string): Holder {
  return holders.getOrInsertComputed(id, () => ({
    id,
    classname: undefined,
    name: undefined,
    project: undefined,
    run: 0,
    next: undefined,
  }));
}

/** The ids of one run's tests, in report order. */
export function idsOf(tests: readonly Named[]): string[] {
  const run = ++runs;
  const repeats = new Map<Holder, number>();
  let previous = holderOf('');
  const ids = tests.map((test) => {
    const { classname, name, project } = test;
    let base = previous.next;
    if (base?.name !== name || base.classname !== classname || base.project !== project) {
      base = previous.next = holderOf(baseId(test));
      base.classname = classname;
      base.name = name;
      base.project = project;
    }
    let holder = base;
    while (holder.run === run) {
      const count = (repeats.get(base) ?? 1) + 1;
      repeats.set(base, count);
      holder = holderOf(`${base.id} #${count}`);
    }
    holder.run = run;
    previous = holder;
    return holder.id;
  });
  if (holders.size > MOST_REMEMBERED) holders.clear();
  return ids;
}
