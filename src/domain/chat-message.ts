/** Every string is shown as it is: none makes markup or mentions anyone. A `url` is a web address. */
export type Phrase = string | { readonly code: string } | { readonly label: string; readonly url: string };

export interface ChatSection {
  readonly heading: string;
  /** The most important first. */
  readonly items: readonly (readonly Phrase[])[];
}

export interface ChatMessage {
  readonly title: string;
  readonly summary: string;
  readonly sections: readonly ChatSection[];
  readonly footer: readonly Phrase[];
}

/** More would bury a channel, whatever the service allows. */
export const MOST_ITEMS = 5;

/** A section's first items, then a count of the rest. */
export function firstItems({ items }: ChatSection, most = MOST_ITEMS): (readonly Phrase[])[] {
  return [...items.slice(0, most), ...(items.length > most ? [[`and ${items.length - most} more`]] : [])];
}

export function messageText({ title, summary, sections, footer }: ChatMessage): string {
  const wordsOf = (phrase: Phrase): string =>
    typeof phrase === 'string' ? phrase : 'code' in phrase ? phrase.code : phrase.label;
  const lists = sections.map((section) =>
    [section.heading, ...firstItems(section).map((item) => `• ${item.map(wordsOf).join('')}`)].join('\n'),
  );
  return [`${title}\n${summary}`, ...lists, footer.map(wordsOf).join('')].join('\n\n');
}
