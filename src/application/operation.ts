import type { z } from 'zod';
import type { Needs, Resolved } from '../ports/token.js';
import type { Work } from '../ports/work.js';
import type { Doc, Tone } from './doc.js';

export const TOOLSETS = ['history', 'suites', 'bugs', 'data', 'ci', 'cassettes', 'checkout', 'chat', 'zephyr'] as const;
export type Toolset = (typeof TOOLSETS)[number];

/**
 * The most that an operation does. `read`: local files and history. `fetch`: reads a service. `save`: writes whyred's
 * own files. `run`: starts the project's programs. `send`: writes to a service. `edit`: changes the checkout.
 */
export type Effect = 'read' | 'fetch' | 'save' | 'run' | 'send' | 'edit';

export interface Call extends Work {
  readonly origin: 'cli' | 'mcp';
  /** Makes a path argument absolute. One from a model must stay in the workspace; one that a user typed need not. */
  resolvePath(path: string): string;
  /** Names an operation, by tool name, as this caller would invoke it: `rerun_failures` or `whyred rerun`. */
  nameOf(tool: string): string;
}

/** Plain JSON data. The summary is the conclusion, in a sentence or two, and is shown first. */
export interface Result {
  readonly summary: string;
}

type ListField<R> = { [K in keyof R]-?: NonNullable<R[K]> extends readonly unknown[] ? K : never }[keyof R] & string;

export interface Operation<
  Input extends z.ZodObject = z.ZodObject,
  N extends Needs = Needs,
  R extends Result = Result,
> {
  /** The MCP tool's name; absent for a command that only the CLI has. */
  readonly tool?: string;
  /** The CLI command, such as "runs" or "zephyr get-project"; absent for a tool that only MCP has. */
  readonly command?: string;
  readonly toolset: Toolset;
  readonly title: string;
  readonly description: string;
  readonly effect: Effect;
  /** It may overwrite or remove what users made. */
  readonly destructive?: boolean;
  /** A strict object with every argument described, each a --kebab-case flag. Built on use, for a quick start. */
  input(): Input;
  /** Arguments that the CLI also takes by position. An array may come last. */
  readonly positionals?: readonly string[];
  /** A string argument that the CLI reads from the file named in its place, or from standard input. */
  readonly fileArgument?: string;
  /** Arguments kept from models. */
  readonly cliOnly?: readonly string[];
  /** What follows "whyred" in the help's example. */
  readonly example?: string;
  readonly needs: N;
  /** Returns everything: the caller's adapter cuts it to size. */
  run(input: z.output<Input>, deps: Resolved<N>, call: Call): Promise<R>;
  /** The result's main list. The operation gains `limit` and `cursor`, which page it. */
  readonly list?: Result extends R ? string : ListField<R>;
  /** What follows the summary. Its lists and strings may have been cut, so take counts from count fields. */
  render(result: R): Doc;
  /** The summary's colour. */
  tone?(result: R): Tone;
  /** A document that the CLI prints verbatim in place of the rendering, so that it can be piped. */
  document?(result: R): string | undefined;
  /** Bytes that an MCP reply may hold past the usual limit, when the arguments ask for more. */
  extraRoom?(input: z.output<Input>): number;
  exitCode?(result: R): 0 | 1 | 2;
}

/** What callers see of an operation. */
export type Signature = Omit<Operation, 'needs' | 'run' | 'render'>;

export function defineOperation<Input extends z.ZodObject, N extends Needs, R extends Result>(
  operation: Operation<Input, N, R>,
): Operation<Input, N, R> {
  return operation;
}
