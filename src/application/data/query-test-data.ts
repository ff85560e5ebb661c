import * as z from 'zod';
import { WhyredError } from '../../domain/errors.js';
import { fieldsOf, sameValue, valueAt, type FixtureRecord } from '../../domain/fixtures.js';
import { clip, grouped, plural, someOf } from '../../domain/text.js';
import { FIXTURE_STORE } from '../../ports/fixture-store.js';
import type { Work } from '../../ports/work.js';
import { code, table, type Block } from '../doc.js';
import { defineOperation } from '../operation.js';

const MOST_COLUMNS = 8;

interface TestData {
  readonly summary: string;
  readonly entity?: string;
  readonly total?: number;
  readonly matched?: number;
  readonly records: readonly FixtureRecord[];
  readonly entities?: readonly { readonly name: string; readonly records: number; readonly fields: string[] }[];
}

function spelled(name: string, known: readonly string[]): string | undefined {
  if (known.includes(name)) return name;
  const alike = known.filter((candidate) => candidate.toLowerCase() === name.toLowerCase());
  return alike.length === 1 ? alike[0] : undefined;
}

function knownField(field: string, entity: string, records: readonly FixtureRecord[]): string {
  if (records.length === 0 || records.some((record) => valueAt(record, field) !== undefined)) return field;
  const fields = fieldsOf(records);
  const match = spelled(field, fields);
  if (match !== undefined) return match;
  throw new WhyredError(
    'input',
    `No record of ${entity} has a field "${field}".`,
    `Its fields: ${someOf(fields, 60)}.`,
  );
}

const folded = (value: unknown): unknown =>
  typeof value === 'string' ? value.normalize('NFKC').trim().toLowerCase() : value;
const condition = (field: string, value: unknown): string => `${field} = ${clip(JSON.stringify(value), 80)}`;

function matching(
  records: readonly FixtureRecord[],
  entity: string,
  filter: FixtureRecord,
  work: Work,
): FixtureRecord[] {
  const wanted = Object.entries(filter).map(([field, value]) => {
    if (Number.isInteger(value) && !Number.isSafeInteger(value)) {
      throw new WhyredError('input', `The number for "${field}" is too long to stay exact.`, 'Give it in quotes.');
    }
    return { field: knownField(field, entity, records), value };
  });
  const exact = records.filter((record) =>
    wanted.every(({ field, value }) => sameValue(valueAt(record, field), value)),
  );
  const near =
    exact.length === 0 &&
    records.find((record) =>
      wanted.every(({ field, value }) => sameValue(folded(valueAt(record, field)), folded(value))),
    );
  if (near) {
    const values = wanted.map(({ field }) => condition(field, valueAt(near, field)));
    work.note(`Filters are exact. A record has ${values.join(' and ')}.`);
  }
  return exact;
}

function recordsBlock(records: readonly FixtureRecord[]): Block {
  const columns = fieldsOf(records);
  const isFlat = (value: unknown): boolean => typeof value !== 'object' || value === null;
  if (columns.length > MOST_COLUMNS || !records.every((record) => Object.values(record).every(isFlat))) {
    return code(records.map((record) => JSON.stringify(record)).join('\n'));
  }
  const cell = (value: unknown): string => (value === undefined ? '' : String(value));
  return table(
    columns,
    records.map((record) => columns.map((column) => cell(valueAt(record, column)))),
  );
}

export const queryTestData = defineOperation({
  tool: 'query_test_data',
  command: 'data',
  toolset: 'data',
  title: 'Query test data',
  description: "Finds records in the project's test fixtures. Without an entity, lists the entities and their fields.",
  effect: 'read',
  input: () =>
    z.strictObject({
      entity: z.string().min(1).optional().describe('Kind of record, such as "users"'),
      filter: z
        .record(z.string(), z.unknown())
        .optional()
        .describe('Exact values by field; all must hold. "1" matches 1; "address.city" reaches a nested field'),
    }),
  positionals: ['entity'],
  example: 'data users --filter role=admin --filter active=true',
  needs: { fixtures: FIXTURE_STORE },
  list: 'records',
  async run({ entity: asked, filter = {} }, { fixtures }, call): Promise<TestData> {
    const all = await fixtures.entities();
    const names = [...all.keys()];
    const conditions = Object.entries(filter).map(([field, value]) => condition(field, value));
    if (asked === undefined && conditions.length === 0) {
      const entities = [...all].map(([name, records]) => ({
        name,
        records: records.length,
        fields: fieldsOf(records),
      }));
      return { summary: `The test data holds ${plural(all.size, 'entity', 'entities')}.`, entities, records: [] };
    }
    const entity = asked && spelled(asked, names);
    if (entity === undefined) {
      throw new WhyredError(
        'input',
        asked ? `The test data has no entity "${asked}".` : 'A filter needs an entity.',
        names.length > 0 ? `Its entities: ${someOf(names, 60)}.` : 'The file that "testDataFile" names is empty.',
      );
    }
    const total = all.get(entity)!.length;
    const records = matching(all.get(entity)!, entity, filter, call);
    const summary =
      conditions.length === 0
        ? `${entity}: ${plural(total, 'record')}.`
        : `${entity}: ${grouped(records.length)} of ${plural(total, 'record')} with ${conditions.join(' and ')}.`;
    return { summary, entity, total, matched: records.length, records };
  },
  render: ({ entities, records }) => [
    entities &&
      table(
        ['Entity', 'Records', 'Fields'],
        entities.map(({ name, records, fields }) => [name, String(records), someOf(fields, 20)]),
      ),
    records.length > 0 && recordsBlock(records),
  ],
});
