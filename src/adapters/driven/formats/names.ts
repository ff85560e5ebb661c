import { plainText } from '../../../domain/text.js';
import { detached } from './strings.js';

const LONGEST_NAME = 2_000;
// eslint-disable-next-line no-control-regex -- finds the names that need cleaning
const UNTIDY = /[\u0000-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/;

/** XML turns line breaks in an attribute into spaces and JSON does not; a test's id must be the same from both. */
export function tidyName(name: string): string {
  const short = name.length > LONGEST_NAME ? name.slice(0, LONGEST_NAME) : name;
  return detached((UNTIDY.test(short) ? plainText(short).replace(/[\n\t]/g, ' ') : short).trim());
}

interface Seen {
  readonly name: string;
  /** The name that followed it last time. */
  next: Seen | undefined;
}

const MOST_REMEMBERED_BYTES = 8_000_000;
const BYTES_PER_ENTRY = 120;

/**
 * `tidyName` for one field of one test after another. Neighbours share their class, and runs repeat their names in
 * order, so one comparison mostly finds the string that was made before. Later steps then compare it by address.
 */
export class NameSequence {
  private readonly seen = new Map<string, Seen>();
  private bytes = 0;
  private last: Seen = { name: '', next: undefined };
  /** What was last told, if that was a repeat. */
  private repeated: string | undefined;

  tidy(told: string): string {
    const { last } = this;
    if (told === this.repeated) return last.name;
    // V8 compares a slice of a chunk twice as fast this way.
    const isNext = told.length === last.next?.name.length && told.endsWith(last.next.name);
    const entry = isNext ? last.next! : told === last.name ? last : this.entryOf(tidyName(told));
    this.repeated = entry === last ? told : undefined;
    if (entry !== last) this.last = last.next = entry;
    return entry.name;
  }

  private entryOf(name: string): Seen {
    let entry = this.seen.get(name);
    if (entry) return entry;
    if ((this.bytes += BYTES_PER_ENTRY + name.length) > MOST_REMEMBERED_BYTES) {
      this.seen.clear();
      this.bytes = 0;
    }
    this.seen.set(name, (entry = { name, next: undefined }));
    return entry;
  }
}
