export type FixtureRecord = Readonly<Record<string, unknown>>;

export function isRecord(value: unknown): value is FixtureRecord {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const DECIMAL = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]?\d+)?$/i;
const EXACT_DIGITS = 15;

/** The number that a text spells, unless reading it as one would lose something, as with 007 or a 19-digit id. */
export function exactNumber(text: string): number | undefined {
  const value = Number(text);
  if (!DECIMAL.test(text) || !Number.isFinite(value)) return undefined;
  if (/^-?\d+$/.test(text)) return Number.isSafeInteger(value) ? value : undefined;
  const digits = /[1-9](?:\d*[1-9])?/.exec(text.replace(/\.|e.*/gi, ''))?.[0] ?? '';
  return digits.length <= EXACT_DIGITS || String(value) === text ? value : undefined;
}

/** Exact, except that a text stands for the number, boolean or null that it spells. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (typeof a === 'string' && typeof b !== 'string') return sameValue(b, a);
  if (typeof a === 'number' && typeof b === 'string') return a === exactNumber(b);
  if ((typeof a === 'boolean' || a === null) && typeof b === 'string') return String(a) === b.toLowerCase();
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => sameValue(item, b[i]));
  if (isRecord(a) && isRecord(b)) {
    const keys = Object.keys(a);
    return (
      keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && sameValue(a[key], b[key]))
    );
  }
  return a === b;
}

/** A field's value. Dots reach into nested ones, as in "address.city" or "roles.0". */
export function valueAt(record: FixtureRecord, field: string): unknown {
  if (Object.hasOwn(record, field)) return record[field];
  let value: unknown = record;
  for (const key of field.split('.')) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as FixtureRecord)[key];
  }
  return value;
}

export function fieldsOf(records: readonly FixtureRecord[]): string[] {
  const fields = new Set<string>();
  for (const record of records) for (const field of Object.keys(record)) fields.add(field);
  return [...fields];
}

/** An entity is a list of records, a map of named records (each gains `_key`), or a single record. */
export function recordsOf(entity: unknown): FixtureRecord[] {
  if (Array.isArray(entity)) return entity.map((item: unknown) => (isRecord(item) ? item : { value: item }));
  if (!isRecord(entity)) return entity === null ? [] : [{ value: entity }];
  const named = Object.entries(entity);
  if (!named.every(([, record]) => isRecord(record))) return [entity];
  return named.map(([_key, record]) => ({ _key, ...(record as FixtureRecord) }));
}
