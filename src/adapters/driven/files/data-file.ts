import { readFile, stat } from 'node:fs/promises';
import { codeOf } from '../../../domain/errors.js';

/** Reads a file that is parsed whole. Its errors complete the sentence "X cannot be read: ...". */
export async function readDataFile(path: string, mostMegabytes: number): Promise<Buffer> {
  const stats = await stat(path).catch((error: unknown) => {
    throw codeOf(error) === 'ENOENT' ? new Error('it does not exist') : error;
  });
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > mostMegabytes * 2 ** 20) throw new Error(`it is larger than ${mostMegabytes} MB`);
  return readFile(path);
}
