import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { reportReader } from '../../src/adapters/driven/formats/report-reader.js';
import { assembleRun } from '../../src/domain/assemble-run.js';
import { scratch } from './scratch.js';

/** Written by the real runners, from small projects that pass, fail, skip and retry. Library frames are left out. */
export const formatFixture = (path: string) => fileURLToPath(new URL(`../fixtures/formats/${path}`, import.meta.url));

/** Reads a file, folder or glob as one run. */
export async function readAt(location: string) {
  const found = [];
  for (const file of await reportReader.find(location)) found.push(...(await reportReader.read(file)).reports);
  const reports = reportReader.combine(found);
  const facts = { key: '', suite: '', startedAt: 0, source: 'test', scope: 'full' };
  const { run, results } = assembleRun(facts, reports, (text) => text);
  const statuses = Object.fromEntries(results.map(({ id, status }) => [id, status]));
  const problems = run.problems.map(({ message }) => message).join('\n');
  return { reports, results, statuses, problems, outcome: run.outcome, totals: run.totals };
}

export function readAs(content, name = 'report.xml') {
  return readAt(join(scratch({ [name]: content }), name));
}
