import { resolve } from 'node:path';
import { messageOf, WhyredError } from '../domain/errors.js';
import type { Mask } from '../domain/secrets.js';
import { clip, plainText } from '../domain/text.js';
import type { Logger } from '../ports/logger.js';
import type { Needs, Resolved } from '../ports/token.js';
import type { Work } from '../ports/work.js';
import type { Workspace } from '../ports/workspace.js';
import type { Answer } from './answer.js';
import { parseInput } from './input.js';
import type { Call, Operation, Signature } from './operation.js';
import { remedyIfHidden, type Policy } from './policy.js';

export interface Caller extends Pick<Work, 'signal' | 'progress'> {
  readonly origin: Call['origin'];
}

export interface Surroundings {
  readonly operations: readonly Operation[];
  readonly policy: Policy;
  readonly workspace: Workspace;
  /** Where paths typed on the command line start from. */
  readonly cwd: string;
  readonly logger: Logger;
  readonly mask: Mask;
  /** Why the config could not be used. It fails every operation but the one that diagnoses. */
  readonly fault?: WhyredError;
  resolve<N extends Needs>(needs: N): Promise<Resolved<N>>;
}

export interface Dispatcher extends Pick<Surroundings, 'operations' | 'resolve' | 'logger' | 'mask'> {
  allows(operation: Signature): boolean;
  dispatch(operation: Operation, input: object, caller: Caller): Promise<Answer>;
  /** Words any error for the user: the cause, then the remedy. */
  explain(error: unknown): string;
}

export function createDispatcher(surroundings: Surroundings): Dispatcher {
  const { operations, policy, workspace, cwd, logger, mask, fault } = surroundings;

  function resolvePath(path: string, origin: Call['origin']): string {
    if (origin === 'cli') return resolve(cwd, path);
    const absolute = resolve(workspace.root, path);
    if (!path.includes('\0') && workspace.contains(absolute)) return absolute;
    throw new WhyredError(
      'input',
      `"${clip(path, 200)}" is outside the workspace and the configured folders.`,
      `Give a path inside ${workspace.root}, or start whyred with --workspace or --reports.`,
    );
  }

  function nameOf(tool: string, origin: Call['origin']): string {
    // Callers know the filing tool by its default name, whichever tracker is set.
    const named = operations.find(
      (operation) => operation.tool === tool || (/^create_\w+_bug$/.test(tool) && operation.command === 'bug'),
    );
    return origin === 'cli' && named?.command ? `whyred ${named.command}` : (named?.tool ?? tool);
  }

  async function dispatch(operation: Operation, raw: object, { origin, signal, progress }: Caller): Promise<Answer> {
    if (fault && operation.command !== 'doctor') throw fault;
    const name = (origin === 'cli' ? `"whyred ${operation.command}"` : operation.tool) ?? operation.title;
    const remedy = remedyIfHidden(operation, policy);
    if (remedy) throw new WhyredError('config', `${name} is turned off.`, remedy);

    const input = parseInput(operation, raw, origin);
    const { limit, cursor = '0' } = (operation.list ? input : {}) as { limit?: number; cursor?: string };
    if (!/^\d{1,9}$/.test(cursor)) {
      throw new WhyredError(
        'input',
        `"${clip(cursor, 40)}" is not a cursor.`,
        'Pass the nextCursor of the last reply.',
      );
    }
    if (operation.list) {
      delete input.limit;
      delete input.cursor;
    }

    const notes = new Set<string>();
    const started = Date.now();
    const { summary, ...rest } = await operation.run(input, await surroundings.resolve(operation.needs), {
      origin,
      signal,
      progress: (update) => progress({ ...update, message: plainText(mask(clip(update.message, 500))) }),
      note: (note) => notes.add(mask(note)),
      resolvePath: (path) => resolvePath(path, origin),
      nameOf: (tool) => nameOf(tool, origin),
    });
    logger.debug(`${name} took ${Date.now() - started} ms`);
    const result = { summary, ...rest, ...(notes.size > 0 && { notes: [...notes] }) };
    return { operation, result, offset: Number(cursor), limit, extraRoom: operation.extraRoom?.(input) ?? 0 };
  }

  function explain(error: unknown): string {
    const words = (text: string, length: number): string => clip(plainText(mask(clip(text, 8_000))), length);
    if (error instanceof WhyredError)
      return `${words(error.message, 1_200)} ${words(error.remedy ?? '', 1_200)}`.trim();
    const { name, syscall, stack } = (error ?? {}) as Partial<NodeJS.ErrnoException>;
    if (name === 'AbortError') return 'Cancelled.';
    if (syscall)
      return `${words(messageOf(error), 1_200)}. Check that the path exists, its permissions, and the free disk space.`;
    logger.debug(stack ?? String(error));
    return `Unexpected fault: ${words(messageOf(error), 1_200)}. Repeat with LOG_LEVEL=debug for its stack, and report it.`;
  }

  const allows = (operation: Signature): boolean => remedyIfHidden(operation, policy) === undefined;
  return { operations, logger, mask, resolve: surroundings.resolve, allows, dispatch, explain };
}
