import { markdownBlock, markdownCode, markdownLink, markdownText } from '../markdown.js';
import { clip } from '../text.js';

/** A string is always text; a line feed in it is a line break. */
export type Span =
  | string
  | { readonly kind: 'code' | 'strong'; readonly text: string }
  | { readonly kind: 'link'; readonly text: string; readonly url: string };

export type Block =
  | { readonly kind: 'heading' | 'code'; readonly text: string }
  | { readonly kind: 'paragraph'; readonly spans: readonly Span[] }
  | { readonly kind: 'list'; readonly items: readonly (readonly Span[])[]; readonly start?: number };

/** What a bug or an investigation says, whatever the tracker's format. `markdown` is what a caller or a draft wrote. */
export type Prose = readonly (Block | { readonly kind: 'markdown'; readonly text: string })[];

export const heading = (text: string): Block => ({ kind: 'heading', text });
export const paragraph = (...spans: Span[]): Block => ({ kind: 'paragraph', spans });
export const codeBlock = (text: string): Block => ({ kind: 'code', text });
export const bullets = (items: readonly (readonly Span[])[]): Block => ({ kind: 'list', items });
export const code = (text: string): Span => ({ kind: 'code', text });
export const strong = (text: string): Span => ({ kind: 'strong', text });
export const link = (text: string, url?: string): Span =>
  url && /^https?:\/\//i.test(url) ? { kind: 'link', text, url } : text;

/** Labelled facts; those without a value are left out. */
export function facts(rows: Readonly<Record<string, readonly Span[] | '' | false | undefined>>): Block {
  return bullets(
    Object.entries(rows).flatMap(([label, spans]) => (spans ? [[strong(`${label}:`), ' ', ...spans]] : [])),
  );
}

export function isEmpty(block: Prose[number]): boolean {
  if (block.kind === 'list') return block.items.length === 0;
  return block.kind === 'paragraph' ? block.spans.length === 0 : block.text.trim() === '';
}

/** Left out whole when it has nothing to say. */
export function section(title: string, ...blocks: (Prose[number] | '' | false | undefined)[]): Prose {
  const content = blocks.flatMap((block) => (block && !isEmpty(block) ? [block] : []));
  return content.length > 0 ? [heading(title), ...content] : [];
}

/** `markdown` blocks pass as they are, so a tracker must parse them into blocks first. */
export function toMarkdown(prose: Prose): string {
  return prose
    .filter((block) => !isEmpty(block))
    .map(blockMarkdown)
    .join('\n\n');
}

function blockMarkdown(block: Prose[number]): string {
  switch (block.kind) {
    case 'markdown':
      return block.text.trim();
    case 'heading':
      return `## ${markdownText(block.text)}`;
    case 'code':
      return markdownBlock(block.text);
    case 'paragraph':
      return spansMarkdown(block.spans, '');
    case 'list':
      return block.items
        .map((item, index) => {
          const bullet = block.start === undefined ? '- ' : `${block.start + index}. `;
          return bullet + spansMarkdown(item, ' '.repeat(bullet.length));
        })
        .join('\n');
  }
}

function spansMarkdown(spans: readonly Span[], indent: string): string {
  // Neighbouring strings are joined first: apart, "@" and "name" would each look harmless.
  const joined: Span[] = [];
  for (const span of spans) {
    const last = joined.at(-1);
    if (typeof span === 'string' && typeof last === 'string') joined[joined.length - 1] = last + span;
    else joined.push(span);
  }
  const parts = joined.map((span) => {
    if (typeof span === 'string') return span.split('\n').map(spaced).join('\n');
    if (span.kind === 'link') return markdownLink(span.text, span.url);
    return span.kind === 'code' ? markdownCode(span.text) : `**${markdownText(span.text)}**`;
  });
  const lines = parts.join('').split('\n');
  return lines
    .map((line) => line.trim())
    .filter(Boolean)
    .join(`  \n${indent}`);
}

function spaced(text: string): string {
  return `${/^\s/.test(text) ? ' ' : ''}${markdownText(text)}${/\S\s$/.test(text.trimEnd() + text.slice(-1)) ? ' ' : ''}`;
}

/** Shortens the long texts, and only then drops blocks from the end, until the prose `fits`. */
export function shortened(prose: Prose, fits: (prose: Prose) => boolean): Prose {
  if (fits(prose)) return prose;
  const notice = paragraph('Shortened to fit the tracker’s limit.');
  let kept = prose;
  for (let most = 32_000; kept.length > 0 && !fits([...kept, notice]); most = Math.floor(most * 0.8)) {
    kept =
      most < 500
        ? kept.slice(0, -1)
        : kept.map((block) => ('text' in block ? { ...block, text: clip(block.text, most) } : block));
  }
  return [...kept, notice];
}

export function mapText(prose: Prose, change: (text: string) => string): Prose {
  const mapSpan = (span: Span): Span => {
    if (typeof span === 'string') return change(span);
    return { ...span, text: change(span.text), ...(span.kind === 'link' && { url: change(span.url) }) };
  };
  return prose.map((block) => {
    if (block.kind === 'paragraph') return { ...block, spans: block.spans.map(mapSpan) };
    if (block.kind === 'list') return { ...block, items: block.items.map((item) => item.map(mapSpan)) };
    return { ...block, text: change(block.text) };
  });
}
