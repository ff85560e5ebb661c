import type { Tool } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { TRACKER_KINDS } from '../../../application/bugs/index.js';
import { catalog } from '../../../application/catalog.js';
import { inputFor } from '../../../application/input.js';
import type { Signature } from '../../../application/operation.js';
import { waitForJob } from '../../../application/suites/wait-for-job.js';

/** Bounds that zod adds by itself, or that only refuse an empty string, cost a model tokens and tell it nothing. */
function dropNoise({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
}

function schemaOf(operation: Signature): Tool['inputSchema'] {
  // Clients differ in the dialect they accept, and these schemas are valid in all, so none is named.
  const { $schema: _dialect, ...schema } = z.toJSONSchema(inputFor(operation, 'mcp'), {
    io: 'input',
    override: dropNoise,
  });
  return schema as Tool['inputSchema'];
}

/** By tool name. The build runs this file and bundles only its result, which takes a tenth off the server's start. */
export const INPUT_SCHEMAS = Object.fromEntries(
  [...TRACKER_KINDS.flatMap(catalog), waitForJob as Signature].flatMap((operation) =>
    operation.tool ? [[operation.tool, schemaOf(operation)] as const] : [],
  ),
);
