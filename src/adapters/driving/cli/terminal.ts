import pc from 'picocolors';
import stringWidth from 'fast-string-width';
import type { Block, Line, Span, Tone } from '../../../application/doc.js';
import { plainText } from '../../../domain/text.js';
import { oneLine, spansOf } from '../lines.js';

export interface Screen {
  /** Infinity in a pipe, where nothing is wrapped. */
  readonly width: number;
  readonly colour: boolean;
}

export function screenOf(stream: NodeJS.WriteStream, env: NodeJS.ProcessEnv): Screen {
  const width = Number(env.COLUMNS) || (stream.isTTY ? stream.columns || 80 : Infinity);
  const forced = env.FORCE_COLOR !== undefined && env.FORCE_COLOR !== '0';
  return {
    width: Math.max(width, 30),
    colour: !env.NO_COLOR && (forced || (stream.isTTY === true && env.TERM !== 'dumb')),
  };
}

const GAP = '  ';
/** A column is squeezed no further than this; past that, rows are stacked. */
const NARROWEST_COLUMN = 24;
/** Shapes differ as well as colours. */
const STRIP: Readonly<Record<string, readonly [string, Tone]>> = {
  '.': ['▁', 'good'],
  F: ['█', 'bad'],
  r: ['▄', 'warn'],
  s: ['·', 'muted'],
  '-': ['-', 'muted'],
};

export async function toTerminal(blocks: readonly Block[], { width, colour }: Screen): Promise<string> {
  // It loads Unicode tables, which a pipe can do without.
  const wrapAnsi = width < Infinity && (await import('fast-wrap-ansi')).wrapAnsi;
  const colours = pc.createColors(colour);
  const paint: Record<Tone, (text: string) => string> = {
    good: colours.green,
    bad: colours.red,
    warn: colours.yellow,
    info: colours.cyan,
    muted: colours.dim,
    strong: colours.bold,
  };

  function spanText(span: Span): string {
    if (typeof span === 'string') return oneLine(span);
    if ('text' in span) return paint[span.tone](oneLine(span.text));
    return span.strip.replace(/(.)\1*/g, (run, letter: string) => {
      const [shape, tone] = STRIP[letter] ?? [letter, 'muted'];
      return paint[tone](shape.repeat(run.length));
    });
  }

  const lineText = (line: Line): string => spansOf(line).map(spanText).join('');
  const filler = (text: string, size: number): string => ' '.repeat(Math.max(0, size - stringWidth(text)));
  const wrap = (text: string, room: number, trim = true): string[] =>
    !wrapAnsi || stringWidth(text) <= room
      ? [text]
      : wrapAnsi(text, Math.max(room, 10), { hard: true, trim }).split('\n');

  function hanging(lead: string, text: string): string {
    const indent = stringWidth(lead);
    return lead + wrap(text, width - indent).join(`\n${' '.repeat(indent)}`);
  }

  function fieldsText(rows: readonly (readonly [string, string])[]): string {
    const size = Math.min(Math.floor(width / 2), Math.max(...rows.map(([name]) => stringWidth(oneLine(name)))));
    return rows
      .map(([name, value]) => hanging(colours.dim(oneLine(name)) + filler(name, size) + GAP, value))
      .join('\n');
  }

  function tableText(columns: readonly string[], lines: readonly (readonly Line[])[]): string {
    const body = lines.map((row) => row.map(lineText));
    const shown = [...columns.keys()].filter((i) => body.some((row) => row[i]));
    const rows = [columns.map((name) => colours.dim(oneLine(name))), ...body].map((row) =>
      shown.map((i) => row[i] ?? ''),
    );
    const sizes = shown.map((_, i) => rows.reduce((most, row) => Math.max(most, stringWidth(row[i]!)), 0));
    const numeric = shown.map((_, i) =>
      rows.slice(1).every((row) => /^([-+×]?\d[\d.,]*(%|×| ms| s)?)?$/.test(plainText(row[i]!))),
    );
    for (let excess = sizes.reduce((sum, size) => sum + size + GAP.length, -GAP.length) - width; excess > 0; excess--) {
      const widest = sizes.indexOf(Math.max(...sizes));
      if (--sizes[widest]! >= NARROWEST_COLUMN) continue;
      const stacked = body.map((row) => shown.flatMap((i) => (row[i] ? [[columns[i]!, row[i]] as const] : [])));
      return stacked.map(fieldsText).join('\n\n');
    }
    const aligned = (text: string, i: number): string =>
      numeric[i] ? filler(text, sizes[i]!) + text : text + filler(text, sizes[i]!);
    return rows
      .flatMap((row) => {
        const cells = row.map((cell, i) => wrap(cell, sizes[i]!));
        const height = Math.max(...cells.map((cell) => cell.length));
        return Array.from({ length: height }, (_, line) =>
          cells
            .map((cell, i) => aligned(cell[line] ?? '', i))
            .join(GAP)
            .trimEnd(),
        );
      })
      .join('\n');
  }

  function blockText(block: Block): string {
    switch (block.kind) {
      case 'heading':
        return hanging('', colours.bold(lineText(block.line)));
      case 'text':
        return hanging('', lineText(block.line));
      case 'list':
        return block.items.map((item) => hanging(colours.dim('• '), lineText(item))).join('\n');
      case 'fields':
        return fieldsText(block.rows.map(([name, value]) => [name, lineText(value ?? '')]));
      case 'table':
        return tableText(block.columns, block.rows);
      case 'code':
        return plainText(block.text)
          .trimEnd()
          .split('\n')
          .flatMap((line) => wrap(line.replaceAll('\t', '    '), width - GAP.length, false))
          .map((line) => (GAP + line).trimEnd())
          .join('\n');
    }
  }

  const separated = blocks.map((block, i) => {
    const previous = blocks[i - 1]?.kind;
    const standsApart =
      block.kind === 'heading' || i === 1 || [previous, block.kind].some((kind) => kind === 'table' || kind === 'code');
    return (previous && previous !== 'heading' && standsApart ? '\n' : '') + blockText(block);
  });
  return `${separated.join('\n')}\n`;
}
