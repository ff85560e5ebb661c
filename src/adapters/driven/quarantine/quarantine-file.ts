import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { codeOf, WhyredError } from '../../../domain/errors.js';
import { DEFAULT_PASSES_TO_RELEASE, parseDay, type QuarantineEntry } from '../../../domain/quarantine.js';
import type { QuarantineStore } from '../../../ports/quarantine-store.js';
import type { Workspace } from '../../../ports/workspace.js';
import { parseJsonc } from '../files/jsonc.js';
import { readText, writeAtomically } from '../files/text-file.js';

const VERSION = 1;

const day = z.string().transform((text, context) => {
  const parsed = parseDay(text);
  if (!parsed) context.addIssue(`"${text}" is not one certain date; write it as YYYY-MM-DD`);
  return parsed!;
});

/** Loose, so that what people add by hand, such as a ticket link, survives a rewrite. */
const fileSchema = z.looseObject({
  version: z.literal(VERSION, 'it was written by a newer whyred, or "version" is not 1').default(VERSION),
  tests: z.array(
    z.looseObject({
      id: z.string().min(1),
      suite: z.string().optional(),
      reason: z.string(),
      owner: z.string(),
      expires: day,
      knownErrors: z.array(z.looseObject({ fingerprint: z.string(), message: z.string().optional() })).default([]),
      passesToRelease: z.int().min(1).default(DEFAULT_PASSES_TO_RELEASE),
    }),
  ),
});

export function createQuarantineFile(path: string, workspace: Workspace): QuarantineStore {
  const location = workspace.display(path);

  async function load(): Promise<z.output<typeof fileSchema>> {
    const text = await readText(path).catch((error) => (codeOf(error) === 'ENOENT' ? '' : Promise.reject(error)));
    const parsed = fileSchema.safeParse(parseJsonc(text, location) ?? { tests: [] });
    if (parsed.success) return parsed.data;
    const [{ path: at, message }] = parsed.error.issues as [z.core.$ZodIssue];
    throw new WhyredError(
      'config',
      `${location} is not valid at ${toDotPath(at) || 'its top'}: ${message}.`,
      'Correct it; docs/gate.md shows the format.',
    );
  }

  return {
    location,
    read: async () => (await load()).tests,
    async update(revise) {
      const release = await lock(join(await workspace.ensureStateDir('locks'), 'quarantine'), {
        realpath: false,
        retries: { retries: 200, minTimeout: 10, maxTimeout: 100, randomize: true },
      });
      try {
        const file = await load();
        // Sorted, so that two branches' additions rarely conflict.
        const tests = revise(file.tests).toSorted((a: QuarantineEntry, b: QuarantineEntry) =>
          a.id < b.id ? -1 : Number(a.id > b.id),
        );
        await writeAtomically(path, `${JSON.stringify({ ...file, tests }, null, 2)}\n`);
      } finally {
        await release();
      }
    },
  };
}
