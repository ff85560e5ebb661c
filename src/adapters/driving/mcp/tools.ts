import type { Tool } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { inputFor } from '../../../application/input.js';
import type { Signature } from '../../../application/operation.js';
import { isReadOnly } from '../../../application/policy.js';

/** Bounds that zod adds by itself, or that only refuse an empty string, cost a model tokens and tell it nothing. */
function dropNoise({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
}

export function toolOf(operation: Signature): Tool {
  const { tool, title, description, effect, destructive = false } = operation;
  // Clients differ in the dialect they accept, and these schemas are valid in all, so none is named.
  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(inputFor(operation, 'mcp'), {
    io: 'input',
    override: dropNoise,
  });
  const openWorldHint = effect === 'fetch' || effect === 'send' || effect === 'run';
  return {
    name: tool!,
    title,
    description,
    inputSchema: inputSchema as Tool['inputSchema'],
    annotations: isReadOnly(effect)
      ? { readOnlyHint: true, openWorldHint }
      : { readOnlyHint: false, destructiveHint: destructive, idempotentHint: effect === 'save', openWorldHint },
  };
}
