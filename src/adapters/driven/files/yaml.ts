import {
  boolCoreTag,
  defineMappingTag,
  defineScalarTag,
  defineSequenceTag,
  FAILSAFE_SCHEMA,
  floatCoreTag,
  intCoreTag,
  loadAll,
  mapTag,
  mergeTag,
  NOT_RESOLVED,
  nullCoreTag,
  seqTag,
  YAMLException,
  type TagDefinition,
} from 'js-yaml';
import { exactNumber } from '../../../domain/fixtures.js';

const LEAST_ROOM = 20_000_000;
const ROOM_PER_CHARACTER = 20;

/** An unsigned exponent, as in 1234e56, is far more often part of a hash than a number. */
function resolveNumber(source: string, isExplicit: boolean): number | string | typeof NOT_RESOLVED {
  const value = /^\d+e\d+$/i.test(source) && !isExplicit ? undefined : exactNumber(source);
  return value ?? (isExplicit ? source : NOT_RESOLVED);
}

/** Tags such as !ruby/object or !!python/tuple name a language's classes. The data under them is plain. */
const ANY_TAG = ['!', 'tag:'].flatMap((prefix) => [
  defineScalarTag(prefix, { matchByTagPrefix: true, resolve: (source) => source, identify: () => false }),
  defineSequenceTag(prefix, { ...seqTag, matchByTagPrefix: true, finalize: undefined }),
  defineMappingTag(prefix, { ...mapTag, matchByTagPrefix: true, finalize: undefined }),
]);

const SCHEMA = FAILSAFE_SCHEMA.withTags(
  nullCoreTag,
  boolCoreTag,
  mergeTag,
  ...[intCoreTag, floatCoreTag].map((tag) => defineScalarTag(tag.tagName, { ...tag, resolve: resolveNumber })),
  ...ANY_TAG,
);

/** The size of a value with its aliases written out, found without writing them out. A cycle is endless. */
function expandedSize(value: unknown, sizes: Map<object, number>): number {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value.length + 1 : 1;
  let size = sizes.get(value);
  if (size !== undefined) return size;
  sizes.set(value, Infinity);
  size = 1;
  for (const [key, item] of Object.entries(value)) size += key.length + expandedSize(item, sizes);
  sizes.set(value, size);
  return size;
}

/** The documents of a YAML text. Dates, "no", 007 and integers past 2^53 stay the text that was written. */
export function parseYaml(text: string, ...extraTags: TagDefinition[]): unknown[] {
  const room = Math.max(LEAST_ROOM, text.length * ROOM_PER_CHARACTER);
  try {
    const documents = loadAll(text, { schema: SCHEMA.withTags(...extraTags), maxTotalMergeKeys: room / 10 });
    if (text.includes('*') && expandedSize(documents, new Map()) > room) {
      throw new Error(`its aliases refer to themselves or expand past ${Math.round(room / 1e6)} MB`);
    }
    return documents.filter((document) => document !== null);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The library's own message quotes the lines around the fault, which may hold credentials.
    // eslint-disable-next-line preserve-caught-error -- so it must not travel as the cause
    throw new Error(error.mark ? `${error.reason} on line ${error.mark.line + 1}` : error.reason);
  }
}
