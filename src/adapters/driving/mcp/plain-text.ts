import type { Block, Line } from '../../../application/doc.js';
import { plainText } from '../../../domain/text.js';
import { oneLine, spansOf } from '../lines.js';

function lineText(line: Line): string {
  const spans = spansOf(line).map((span) =>
    typeof span === 'string' ? span : 'text' in span ? span.text : span.strip,
  );
  return oneLine(spans.join(''));
}

function blockText(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return `\n## ${lineText(block.line)}`;
    case 'text':
      return lineText(block.line);
    case 'list':
      return block.items.map((item) => `- ${lineText(item)}`).join('\n');
    case 'fields':
      return block.rows.map(([name, value]) => `${oneLine(name)}: ${lineText(value ?? '')}`).join('\n');
    case 'table':
      return [block.columns, ...block.rows].map((row) => row.map(lineText).join(' | ')).join('\n');
    case 'code': {
      const longestRun = (block.text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
      const fence = '`'.repeat(longestRun + 1);
      return `${fence}\n${plainText(block.text).trimEnd()}\n${fence}`;
    }
  }
}

/** For a model: no padding and no colour, since every byte counts against the reply's limit. */
export function toPlainText(blocks: readonly Block[]): string {
  return blocks.map(blockText).join('\n');
}
