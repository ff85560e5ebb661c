import type { Reply } from '../../application/answer.js';
import { text, toned, type Block, type Line, type Span } from '../../application/doc.js';
import type { Operation } from '../../application/operation.js';
import { plainText } from '../../domain/text.js';

export function spansOf(line: Line): readonly Span[] {
  return Array.isArray(line) ? line : [line as Span];
}

/** Test text must not start lines of its own, or move a terminal's cursor. */
export function oneLine(value: string): string {
  return plainText(value).replace(/[\n\t\u2028\u2029]\s*/g, ' ');
}

function isEmpty(block: Block): boolean {
  if (block.kind === 'list') return block.items.length === 0;
  if (block.kind === 'table' || block.kind === 'fields') return block.rows.length === 0;
  return block.kind === 'code' && block.text.trim() === '';
}

/** All that is shown of a reply: the conclusion, its rendering, then the caveats. */
export function blocksOf(operation: Operation, reply: Reply): Block[] {
  const body = operation
    .render(reply)
    .flatMap((block) => (block ? [block] : []))
    .map((block) => (block.kind === 'fields' ? { ...block, rows: block.rows.filter(([, value]) => value) } : block))
    .filter((block, i, all) => !isEmpty(block) && !(block.kind === 'heading' && all[i + 1] && isEmpty(all[i + 1]!)));
  return [
    text(toned(operation.tone?.(reply) ?? 'strong', reply.summary)),
    ...body,
    ...(reply.omitted ? [text(toned('muted', reply.omitted))] : []),
    ...(reply.notes ?? []).map((note) => text(toned('warn', 'Note: '), note)),
  ];
}
