import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { code, codeBlock, heading, link, paragraph, strong } from '../../../domain/bugs/prose.js';
import type { Block, Prose, Span } from '../../../domain/bugs/prose.js';
import { BREAK } from '../../../domain/markdown.js';

/** Emphasis is matched in more than linear time, and nesting by recursion, so text past these is shown verbatim. */
const LONGEST_PARAGRAPH = 5_000;
const MOST_MARKS = 400;
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){20}/m;

/**
 * Turns a caller's or a draft's Markdown into blocks. Headings, lists, code, bold and links keep their meaning, and all
 * else is text, so that what was pasted from a test can neither mention anyone nor run a quick action.
 */
export function expand(prose: Prose): Block[] {
  return prose.flatMap((block) => {
    if (block.kind !== 'markdown') return [block];
    const text = block.text.replaceAll(BREAK, '').replace(/\r\n?/g, '\n');
    return TOO_DEEP.test(text) ? [codeBlock(text)] : blocksOf(new Lexer().blockTokens(text));
  });
}

function blocksOf(tokens: readonly Token[]): Block[] {
  return (tokens as MarkedToken[]).flatMap((token): Block[] => {
    switch (token.type) {
      case 'space':
      case 'hr':
        return [];
      case 'heading':
        return [heading(plain(inline(token.text)))];
      case 'code':
        return [codeBlock(token.text)];
      case 'table':
        return [codeBlock(token.raw)];
      case 'blockquote':
        return blocksOf(token.tokens);
      case 'list':
        return listOf(token);
      case 'paragraph':
      case 'text':
        return [paragraph(...inline(token.text))];
      default:
        return [paragraph(token.raw.trim())];
    }
  });
}

/** Lists are flat: what an item nests follows it, and the list then goes on. */
function listOf({ items, ordered, start }: Tokens.List): Block[] {
  const blocks: Block[] = [];
  let current: Span[][] | undefined;
  items.forEach((item, index) => {
    const content = blocksOf(item.tokens.filter(({ type }) => type !== 'checkbox'));
    const [first] = content;
    if (!current)
      blocks.push({ kind: 'list', items: (current = []), start: ordered ? Number(start) + index : undefined });
    current.push(first?.kind === 'paragraph' ? [...first.spans] : []);
    const nested = content.slice(first?.kind === 'paragraph' ? 1 : 0);
    if (nested.length > 0) current = undefined;
    blocks.push(...nested);
  });
  return blocks;
}

function inline(text: string): Span[] {
  const marks = text.match(/(?<!\\)[*_[~]/g)?.length ?? 0;
  return text.length > LONGEST_PARAGRAPH || marks > MOST_MARKS ? [text] : spansOf(Lexer.lexInline(text));
}

function spansOf(tokens: readonly Token[]): Span[] {
  return (tokens as MarkedToken[]).map((token) => {
    switch (token.type) {
      case 'br':
        return '\n';
      case 'escape':
        return token.text;
      case 'codespan':
        return code(token.text);
      case 'link':
        return /^https?:/i.test(token.href) ? link(plain(spansOf(token.tokens)), token.href) : token.raw;
      case 'strong':
        // "__init__" is a name far more often than it is bold.
        return token.raw.startsWith('*') ? strong(plain(spansOf(token.tokens))) : token.raw;
      default:
        return token.raw;
    }
  });
}

function plain(spans: readonly Span[]): string {
  return spans.map((span) => (typeof span === 'string' ? span : span.text)).join('');
}
