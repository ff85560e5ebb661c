import type { BugLedger, FiledBug } from '../../../ports/bug-ledger.js';
import type { Database } from './database.js';
import { escaped } from './schema.js';

export function createSqlBugLedger({ project, read, write }: Database): BugLedger {
  return {
    update: (tracker, fingerprint, revise) =>
      write(async (db) => {
        const key = { project, tracker: escaped(tracker), fingerprint: escaped(fingerprint) };
        const row = await db
          .selectFrom('whyred_bugs')
          .select('bug')
          .where((eb) => eb.and(key))
          .executeTakeFirst();
        const stored = row && (JSON.parse(row.bug) as FiledBug);
        const revised = revise(stored);
        if (revised === stored) return stored;
        await db
          .deleteFrom('whyred_bugs')
          .where((eb) => eb.and(key))
          .execute();
        if (revised)
          await db
            .insertInto('whyred_bugs')
            .values({ ...key, bug: JSON.stringify(revised) })
            .execute();
        return revised;
      }),

    list: () =>
      read([], async (db) => {
        const rows = await db.selectFrom('whyred_bugs').select('bug').where('project', '=', project).execute();
        return rows.map(({ bug }) => JSON.parse(bug) as FiledBug).sort((a, b) => b.updatedAt - a.updatedAt);
      }),
  };
}
