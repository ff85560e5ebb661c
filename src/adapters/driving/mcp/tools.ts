import type { Tool } from '@modelcontextprotocol/server';
import type { Signature } from '../../../application/operation.js';
import { isReadOnly } from '../../../application/policy.js';
import { INPUT_SCHEMAS } from './input-schemas.js';

export function toolOf({ tool, title, description, effect, destructive = false }: Signature): Tool {
  const openWorldHint = effect === 'fetch' || effect === 'send' || effect === 'run';
  return {
    name: tool!,
    title,
    description,
    inputSchema: INPUT_SCHEMAS[tool!]!,
    annotations: isReadOnly(effect)
      ? { readOnlyHint: true, openWorldHint }
      : { readOnlyHint: false, destructiveHint: destructive, idempotentHint: effect === 'save', openWorldHint },
  };
}
