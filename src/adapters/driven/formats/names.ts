import { plainText } from '../../../domain/text.js';
import { detached } from './strings.js';
import { Vocabulary } from './vocabulary.js';

const LONGEST_NAME = 2_000;
// eslint-disable-next-line no-control-regex -- finds the names that need cleaning
const UNTIDY = /[\u0000-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/;

/** XML turns line breaks in an attribute into spaces and JSON does not; a test's id must be the same from both. */
export function tidyName(name: string): string {
  const short = name.length > LONGEST_NAME ? name.slice(0, LONGEST_NAME) : name;
  return detached((UNTIDY.test(short) ? plainText(short).replace(/[\n\t]/g, ' ') : short).trim());
}

/**
 * `tidyName` for one field of one test after another. Neighbours share their class, and runs repeat their names in
 * order, so one comparison mostly finds the string that was made before. Later steps then compare it by address.
 */
export class NameSequence {
  private seen = new Vocabulary();
  private last = '';
  /** Whether the last name was the one before it again, which makes that the better guess. */
  private repeats = false;

  tidy(told: string): string {
    return this.repeats && told === this.last ? this.last : this.lookUp(told);
  }

  private lookUp(told: string): string {
    if (this.seen.isFull) this.seen = new Vocabulary();
    const { seen, last } = this;
    const { expected } = seen;
    const name = seen.words[seen.numberOf(told === expected ? expected : told === last ? last : tidyName(told))]!;
    this.repeats = name === last;
    return (this.last = name);
  }
}
