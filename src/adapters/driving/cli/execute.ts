import { createReadStream } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { cutToSize, UNCUT, type Answer } from '../../../application/answer.js';
import type { Dispatcher } from '../../../application/dispatcher.js';
import type { Operation } from '../../../application/operation.js';
import { WhyredError } from '../../../domain/errors.js';
import { clip, plainText } from '../../../domain/text.js';
import type { Progress } from '../../../ports/work.js';
import { blocksOf, oneLine } from '../lines.js';

const SCREENFUL = { page: 40, items: 25, text: 20_000 };
const REDRAW_MS = 80;
const CLEAR_LINE = '\r\u001b[2K';

/** One line on stderr that rewrites itself; nothing when stderr is not a terminal. */
function progressLine(): { update(progress: Progress): void; clear(): void } {
  const { stderr } = process;
  let drawnAt = 0;
  return {
    update({ message, done, total }) {
      if (!stderr.isTTY || Date.now() - drawnAt < REDRAW_MS) return;
      drawnAt = Date.now();
      const filled = total && done !== undefined ? Math.round((12 * Math.min(done, total)) / total) : undefined;
      const bar = filled === undefined ? '' : `${'━'.repeat(filled).padEnd(12, '─')} `;
      stderr.write(CLEAR_LINE + clip(bar + oneLine(message), (stderr.columns || 80) - 1));
    },
    clear: () => void (drawnAt > 0 && stderr.write(CLEAR_LINE)),
  };
}

async function readFileArgument(path: unknown, signal: AbortSignal): Promise<string> {
  const fromStdin = path === undefined || path === '-';
  if (fromStdin && process.stdin.isTTY)
    throw new WhyredError('input', 'There is no input.', 'Name a file, or pipe the text in.');
  return legacyHookDecode(
    await buffer(addAbortSignal(signal, fromStdin ? process.stdin : createReadStream(String(path)))),
    'utf-8',
  );
}

async function print(answer: Answer, json: boolean): Promise<void> {
  const { operation, result, limit } = answer;
  if (json)
    return void process.stdout.write(
      `${JSON.stringify(cutToSize(answer, UNCUT, 'cli'), null, process.stdout.isTTY ? 2 : 0)}\n`,
    );
  const document = operation.document?.(result);
  if (document !== undefined) {
    for (const note of result.notes ?? []) process.stderr.write(`Note: ${oneLine(note)}\n`);
    return void process.stdout.write(`${plainText(document).trimEnd()}\n`);
  }
  const { screenOf, toTerminal } = await import('./terminal.js');
  const caps = {
    page: limit ?? SCREENFUL.page,
    items: Math.max(SCREENFUL.items, limit ?? 0),
    text: SCREENFUL.text + answer.extraRoom,
  };
  process.stdout.write(
    await toTerminal(blocksOf(operation, cutToSize(answer, caps, 'cli')), screenOf(process.stdout, process.env)),
  );
}

/** Runs one command and prints its result. Returns the exit code. */
export async function execute(
  dispatcher: Dispatcher,
  operation: Operation,
  input: Record<string, unknown>,
  { json, signal }: { readonly json: boolean; readonly signal: AbortSignal },
): Promise<number> {
  const { fileArgument } = operation;
  const progress = progressLine();
  try {
    const complete = fileArgument
      ? { ...input, [fileArgument]: await readFileArgument(input[fileArgument], signal) }
      : input;
    const answer = await dispatcher
      .dispatch(operation, complete, { origin: 'cli', signal, progress: progress.update })
      .finally(progress.clear);
    await print(answer, json);
    return operation.exitCode?.(answer.result) ?? 0;
  } catch (error) {
    process.stderr.write(`whyred: ${dispatcher.explain(error)}\n`);
    return 2;
  }
}
