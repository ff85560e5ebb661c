import * as z from 'zod';
import type { Script, Step } from '../../ports/test-management.js';
import type { Workspace } from '../../ports/workspace.js';
import { code, heading, table, type Block, type Doc } from '../doc.js';
import type { Result } from '../operation.js';

export const replace = z.boolean().default(false);

export interface Removed {
  /** A file that holds all of it: a reply may be cut, and Zephyr cannot undo. */
  readonly savedTo: string;
  readonly steps?: readonly Step[];
  readonly script?: Script;
}

/** Call it before the write that deletes the content. */
export async function keepCopy(workspace: Workspace, key: string, content: Omit<Removed, 'savedTo'>): Promise<Removed> {
  const path = await workspace.writeOutput(`${key}-removed-${Date.now()}.json`, JSON.stringify(content, null, 2));
  return { savedTo: workspace.display(path), ...content };
}

export function stepTable(steps: readonly (Step & { readonly number?: number })[]): Block {
  const rows = steps.map(({ number, description = '', calls, data = '', expectedResult = '' }, i) => [
    String(number ?? i + 1),
    calls ? `Runs ${calls.testCaseKey ?? 'another case'}` : description,
    data,
    expectedResult,
  ]);
  return table(['#', 'Step', 'Data', 'Expected'], rows);
}

export function renderRemoved({ removed }: Result & { readonly removed?: Removed }): Doc {
  if (!removed) return [];
  return [
    heading(`Removed, and saved to ${removed.savedTo}`),
    removed.script ? code(removed.script.text) : stepTable(removed.steps ?? []),
  ];
}
