import type { CallToolResult } from '@modelcontextprotocol/server';
import { cutToSize, pageSize, type Answer, type Caps } from '../../../application/answer.js';
import { clip } from '../../../domain/text.js';
import { blocksOf } from '../lines.js';
import { toPlainText } from './plain-text.js';

/** Text and structured content together. A little under 8 KB, to leave room for the JSON-RPC envelope. */
const REPLY_BYTES = 7_900;
/** No reply holds more items than this, so larger pages are never tried. */
const LONGEST_PAGE = 300;

/** From generous to tight. Side lists give way before texts get too short to hold a test's id. */
const DETAIL: readonly Omit<Caps, 'page'>[] = [
  { items: 100, text: 4_000 },
  { items: 40, text: 2_800 },
  { items: 20, text: 2_000 },
  { items: 12, text: 1_400 },
  { items: 8, text: 900 },
  { items: 6, text: 600 },
  { items: 4, text: 400 },
  { items: 3, text: 300 },
  { items: 2, text: 240 },
  { items: 1, text: 200 },
  { items: 1, text: 80 },
];

/** A handful of items in less detail is worth more than one in full, but not at any price. */
const TRIES = [
  { least: 6, levels: DETAIL.slice(0, -3) },
  { least: 4, levels: DETAIL.slice(0, -2) },
  { least: 1, levels: DETAIL },
];

export function simpleReply(data: { readonly summary: string; readonly [field: string]: unknown }): CallToolResult {
  return { content: [{ type: 'text', text: data.summary }], structuredContent: data };
}

/** Editors show a model either the text or the structured content, so both tell the same, cut the same way. */
export function fitReply(answer: Answer): CallToolResult {
  const { operation, result, extraRoom } = answer;

  function attempt(detail: Omit<Caps, 'page'>, page: number): CallToolResult | undefined {
    const reply = cutToSize(answer, { items: detail.items, text: detail.text + extraRoom, page }, 'mcp');
    const text = toPlainText(blocksOf(operation, reply));
    const candidate: CallToolResult = { content: [{ type: 'text', text }], structuredContent: { ...reply } };
    return Buffer.byteLength(JSON.stringify(candidate)) <= REPLY_BYTES + extraRoom ? candidate : undefined;
  }

  const asked = Math.min(pageSize(answer), LONGEST_PAGE);
  for (const { least, levels } of TRIES) {
    for (const detail of levels) {
      let fitting = Math.min(least, asked);
      let best = attempt(detail, fitting);
      if (!best) continue;
      for (let tooMany = asked + 1; tooMany - fitting > 1;) {
        const page = Math.min(fitting * 2, (fitting + tooMany) >> 1);
        const candidate = attempt(detail, page);
        if (candidate) [best, fitting] = [candidate, page];
        else tooMany = page;
      }
      return best;
    }
  }
  const whole = operation.command ? ` "whyred ${operation.command} --json" prints it.` : '';
  return simpleReply({ summary: `${clip(result.summary, 600)} The rest is too large for a reply.${whole}` });
}
