import { plural } from '../../../domain/text.js';
import type { Finding } from '../../../ports/health-check.js';
import type { Database } from './database.js';
import { FORMAT_VERSION } from './schema.js';

export async function inspectStore({ backend, project, read }: Database): Promise<Finding> {
  const place =
    backend.engine === 'SQLite' ? `SQLite in ${backend.location}` : `${backend.location}, project ${project}`;
  const state = await read('nothing saved yet', async (db) => {
    const { bytes } = await backend.inspect(db);
    const { runs } = await db
      .selectFrom('whyred_runs')
      .select((eb) => eb.fn.countAll().as('runs'))
      .where('project', '=', project)
      .executeTakeFirstOrThrow();
    return `${plural(Number(runs), 'run')}, ${(bytes / 1e6).toFixed(1)} MB in all, format ${FORMAT_VERSION}`;
  });
  return { subject: 'store', status: 'ok', detail: `${place}: ${state}` };
}
