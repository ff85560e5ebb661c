const MOST_BYTES = 8_000_000;
const BYTES_PER_WORD = 80;

/**
 * Numbers texts as they first come. Neighbouring tests share their class, and runs repeat their names in order, so a
 * guess mostly spares the slower lookup.
 */
export class Vocabulary {
  readonly words: string[] = [];
  private readonly numbers = new Map<string, number>();
  private bytes = 0;
  private last = 0;
  /** 0 while one word repeats, 1 while they come in order. */
  private step = 0;

  /** `tidy` gives the word for a text, and leaves a word as it is. */
  constructor(private readonly tidy = (text: string): string => text) {}

  /** Its owner should then start a new one. */
  get isFull(): boolean {
    return this.bytes > MOST_BYTES;
  }

  numberOf(text: string): number {
    const guess = this.last + this.step;
    return (this.last = this.has(guess, text) ? guess : this.lookUp(text));
  }

  private has(number: number, text: string): boolean {
    return number < this.words.length && this.words[number] === text;
  }

  private lookUp(text: string): number {
    const otherGuess = this.last + 1 - this.step;
    const number = this.has(otherGuess, text) ? otherGuess : this.learn(this.tidy(text));
    this.step = number === this.last ? 0 : 1;
    return number;
  }

  private learn(word: string): number {
    const number = this.numbers.getOrInsert(word, this.words.length);
    if (number === this.words.length) {
      this.words.push(word);
      this.bytes += BYTES_PER_WORD + word.length;
    }
    return number;
  }
}
