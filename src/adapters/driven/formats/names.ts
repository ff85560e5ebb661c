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

/** `tidyName` for one field of one test after another. It gives the string that it made before, for others to compare by address. */
export class NameSequence {
  private seen = new Vocabulary(tidyName);

  tidy(told: string): string {
    if (this.seen.isFull) this.seen = new Vocabulary(tidyName);
    const { seen } = this;
    return seen.words[seen.numberOf(told)]!;
  }
}
