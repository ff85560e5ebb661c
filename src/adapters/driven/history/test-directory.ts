import { randomUUID } from 'node:crypto';
import type { TestDirectory } from '../../../domain/history.js';
import type { Head } from './database.js';
import { packList, unpackList } from './packing.js';
import type { Db } from './schema.js';

/** A project's test ids as this process last saw them. Ids are only ever added, so numbers hold for good. */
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
   * Lends `use` a numbering that gives new ids the next numbers, then stores those. Call it under the project's lock,
   * and `keep` once the transaction has committed.
   */
  async number<T>(
    db: Db,
    head: Head,
    use: (numberOf: (id: string) => number) => T,
  ): Promise<{ readonly value: T; readonly directory: string; keep(): void }> {
    await this.catchUp(db, head);
    const { ids } = this;
    const known = this.index();
    const first = ids.length;
    const added = new Map<string, number>();
    const value = use(
      (id) => known.get(id) ?? added.get(id) ?? (added.set(id, first + added.size), first + added.size - 1),
    );
    if (added.size === 0) return { value, directory: head.directory, keep: () => {} };

    await db
      .insertInto('whyred_tests')
      .values({ project: head.project, first, ids: packList(added.keys()) })
      .execute();
    const directory = randomUUID();
    const keep = (): void => {
      if (this.ids !== ids || ids.length !== first) return;
      for (const id of added.keys()) ids.push(id);
      if (first === 0) this.numbers = added;
      else for (const [id, test] of added) known.set(id, test);
      this.stamp = directory;
    };
    return { value, directory, keep };
  }

  private index(): Map<string, number> {
    if (this.numbers) return this.numbers;
    const numbers = new Map<string, number>();
    this.ids.forEach((id, test) => numbers.set(id, test));
    return (this.numbers = numbers);
  }
}
