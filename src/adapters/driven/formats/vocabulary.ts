const MOST_BYTES = 8_000_000;
const BYTES_PER_WORD = 80;

/** Numbers texts as they first come. Runs repeat their names in order, so a guess mostly spares the slower lookup. */
export class Vocabulary {
  readonly words: string[] = [];
  private readonly numbers = new Map<string, number>();
  private bytes = 0;
  private next = 0;

  /** The word that first followed the last one asked for. */
  get expected(): string | undefined {
    return this.next < this.words.length ? this.words[this.next] : undefined;
  }

  /** Its owner should then start a new one. */
  get isFull(): boolean {
    return this.bytes > MOST_BYTES;
  }

  numberOf(word: string): number {
    const number = word === this.expected ? this.next : (this.numbers.get(word) ?? this.learn(word));
    this.next = number + 1;
    return number;
  }

  private learn(word: string): number {
    this.bytes += BYTES_PER_WORD + word.length;
    this.numbers.set(word, this.words.length);
    return this.words.push(word) - 1;
  }
}
