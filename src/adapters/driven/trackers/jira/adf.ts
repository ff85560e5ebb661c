import { isEmpty, shortened, type Block, type Prose, type Span } from '../../../../domain/bugs/prose.js';
import { expand } from '../parse-markdown.js';

/** How Jira counts a document against this limit is not documented, so the whole JSON is held to it. */
const LONGEST_DOCUMENT = 32_767;

interface Node {
  readonly type: string;
  readonly text?: string;
  readonly attrs?: object;
  readonly marks?: readonly Node[];
  readonly content?: readonly Node[];
}

/** Atlassian Document Format. Text only ever becomes text nodes, so it cannot mention anyone. */
export function toAdf(prose: Prose, end?: Block): object {
  const render = (kept: Prose): object => ({
    version: 1,
    type: 'doc',
    content: expand(end ? [...kept, end] : kept)
      .filter((block) => !isEmpty(block))
      .map(blockNode),
  });
  return render(shortened(prose, (kept) => JSON.stringify(render(kept)).length <= LONGEST_DOCUMENT));
}

function blockNode(block: Block): Node {
  switch (block.kind) {
    case 'heading':
      return { type: 'heading', attrs: { level: 3 }, content: inline([block.text]) };
    case 'code':
      return { type: 'codeBlock', attrs: { language: 'text' }, content: [{ type: 'text', text: block.text }] };
    case 'paragraph':
      return { type: 'paragraph', content: inline(block.spans) };
    case 'list': {
      const content = block.items.map((spans) => ({
        type: 'listItem',
        content: [blockNode({ kind: 'paragraph', spans })],
      }));
      if (block.start === undefined) return { type: 'bulletList', content };
      return { type: 'orderedList', attrs: { order: block.start }, content };
    }
  }
}

function inline(spans: readonly Span[]): Node[] {
  const nodes = spans.flatMap((span): Node[] => {
    if (typeof span === 'string') {
      return span.split(/(\n)/).map((text) => (text === '\n' ? { type: 'hardBreak' } : { type: 'text', text }));
    }
    const mark = span.kind === 'link' ? { type: 'link', attrs: { href: span.url } } : { type: span.kind };
    return [{ type: 'text', text: span.text, marks: [mark] }];
  });
  // An empty text node makes the whole document invalid.
  return nodes.filter(({ text }) => text !== '');
}
