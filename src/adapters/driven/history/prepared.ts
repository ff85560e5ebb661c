import type { Compilable, CompiledQuery } from 'kysely';
import type { Db } from './schema.js';

export type Prepared<Values, Row> = (db: Db, values: Values) => Promise<Row[]>;

/** Stands for a value while its query is built. */
class Slot {
  constructor(readonly name: string) {}
}

/**
 * A query for one database, built once for each set of given values: Kysely takes as long to build it as SQLite to run
 * it. `build` may ask whether a value is undefined, and must otherwise only pass it on.
 */
export function prepared<Values extends object, Row>(
  build: (db: Db, values: Values) => Compilable<Row>,
): Prepared<Values, Row> {
  const shapes = new Map<string, CompiledQuery<Row>>();
  return async (db, values) => {
    const given = values as Record<string, unknown>;
    const names = Object.keys(given).filter((name) => given[name] !== undefined);
    const query = shapes.getOrInsertComputed(names.join(), () =>
      build(db, Object.fromEntries(names.map((name) => [name, new Slot(name)])) as Values).compile(),
    );
    const parameters = query.parameters.map((each) => (each instanceof Slot ? given[each.name] : each));
    return (await db.executeQuery<Row>({ ...query, parameters })).rows;
  };
}
