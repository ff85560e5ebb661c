import { randomUUID } from 'node:crypto';
import type { TestDirectory } from '../../../domain/history.js';
import type { Head } from './database.js';
import { packList, unpackList } from './packed-lists.js';
import { unpackColumns } from './packing.js';
import type { Db } from './schema.js';

/** A project's test ids as this process last saw them. A number is never given to a second id. */
export class KnownTests {
  private stamp = '';
  private ids: string[] = [];
  private numbers: Map<string, number> | undefined;

  /** Reads the ids again if another process has added some. */
  async catchUp(db: Db, { project, directory }: Head): Promise<void> {
    if (directory === this.stamp) return;
    const pages = await db
      .selectFrom('whyred_tests')
      .select('ids')
      .where('project', '=', project)
      .orderBy('first')
      .execute();
    this.ids = pages.flatMap((page) => [...unpackList<string>(page.ids)]);
    this.numbers = undefined;
    this.stamp = directory;
  }

  /** Later additions do not show in it, so that arrays sized by it stay large enough. */
  snapshot(): TestDirectory {
    const { ids } = this;
    const size = ids.length;
    return {
      size,
      idOf: (test) => ids[test]!,
      numberOf: (id) => {
        const test = this.index().get(id);
        return test !== undefined && test < size ? test : undefined;
      },
    };
  }

  /**
   * The tests' numbers. New ids get the next ones, and are stored. Call it under the project's lock, and `keep` once
   * the transaction has committed.
   */
  async number(
    db: Db,
    head: Head,
    tests: readonly { readonly id: string }[],
  ): Promise<{ readonly numbers: Uint32Array; readonly directory: string; keep(): void }> {
    await this.catchUp(db, head);
    const { ids } = this;
    const first = ids.length;
    const added: string[] = [];
    const numbers = this.numbersOf(tests, added);
    if (added.length === 0) return { numbers, directory: head.directory, keep: () => {} };

    await db
      .insertInto('whyred_tests')
      .values({ project: head.project, first, ids: packList(added) })
      .execute();
    const directory = randomUUID();
    const keep = (): void => {
      if (this.ids !== ids || ids.length !== first) return;
      for (const id of added) {
        this.numbers?.set(id, ids.length);
        ids.push(id);
      }
      this.stamp = directory;
    };
    return { numbers, directory, keep };
  }

  /** Blanks the ids that no run holds any more, and returns the directory's new stamp. Call it under the lock. */
  async forgetUnused(db: Db, head: Head): Promise<string> {
    const { project } = head;
    await this.catchUp(db, head);
    const { ids } = this;
    const used = new Uint8Array(ids.length);
    const runs = db.selectFrom('whyred_runs').select(['number', 'columns']).where('project', '=', project);
    for (let last: number | undefined = 0; last !== undefined;) {
      const rows: { number: number; columns: Uint8Array }[] = await runs
        .where('number', '>', last)
        .orderBy('number')
        .limit(25)
        .execute();
      for (const { columns } of rows) for (const test of unpackColumns(columns).tests) used[test] = 1;
      last = rows.at(-1)?.number;
    }
    const page = packList(ids.map((id, test) => (used[test] ? id : '')));
    await db.deleteFrom('whyred_tests').where('project', '=', project).execute();
    if (ids.length > 0) await db.insertInto('whyred_tests').values({ project, first: 0, ids: page }).execute();
    return randomUUID();
  }

  /** A run holds no id twice, so each unknown one is new. */
  private numbersOf(tests: readonly { readonly id: string }[], added: string[]): Uint32Array {
    const { ids } = this;
    const numbers = new Uint32Array(tests.length);
    let next = 0;
    for (let i = 0; i < tests.length; i++) {
      const { id } = tests[i]!;
      // Tests mostly come in the order in which they were first seen.
      const known = next < ids.length && ids[next] === id ? next : ids.length > 0 ? this.index().get(id) : undefined;
      if (known !== undefined) next = known + 1;
      numbers[i] = known ?? ids.length + added.push(id) - 1;
    }
    return numbers;
  }

  private index(): Map<string, number> {
    if (this.numbers) return this.numbers;
    const numbers = new Map<string, number>();
    this.ids.forEach((id, test) => id && numbers.set(id, test));
    return (this.numbers = numbers);
  }
}
