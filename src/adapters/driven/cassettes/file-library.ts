import { constants } from 'node:fs';
import { copyFile, mkdir, mkdtemp, open, readFile, realpath, rm } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { CASSETTE_EXTENSION, type Cassette } from '../../../domain/cassettes/cassette.js';
import { messageOf, WhyredError } from '../../../domain/errors.js';
import { inParallel } from '../../../domain/in-parallel.js';
import type { Backup, CassetteLibrary } from '../../../ports/cassette-library.js';
import type { Workspace } from '../../../ports/workspace.js';
import { readDataFile } from '../files/data-file.js';
import { decodeText, writeAtomically } from '../files/text-file.js';
import { searchCassettes, type FoundFile } from './search.js';

const SEARCH_BUDGET = 1_000_000;
const MOST_MEGABYTES = 256;
const END_BYTES = 16_384;
const FILES_AT_ONCE = 16;

const RECORDED_AT = /(?:"startedDateTime"|\brecorded_at"?) ?:[ "']{1,4}([^"'\r\n]{10,40})/;
/** vcrpy and go-vcr keep no time of their own. */
const DATE_HEADER = /\b[Dd]ate"? ?:[\s["'-]{1,40}(\w{3}, \d[\w :]{20,24})/;

async function describe({ path, folder }: FoundFile, workspace: Workspace): Promise<Cassette | undefined> {
  const file = await open(path);
  try {
    const { size, mtimeMs } = await file.stat();
    const textAt = async (position: number): Promise<string> => {
      const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(END_BYTES), position });
      return decodeText(buffer.subarray(0, bytesRead));
    };
    const head = await textAt(0);
    const isHar = /\.har$/i.test(path) || /^\s*\{\s*"log"\s*:\s*\{\s*"(?:version|creator|entries)"/.test(head);
    // Playwright keeps response bodies as .json files beside its HAR.
    if (/\.json$/i.test(path) && !isHar && !/"(?:http_)?interactions"\s*:/.test(head)) return undefined;
    // VCR files give the date after the body, which may be long.
    const ends = size > END_BYTES ? `${head}\n${await textAt(size - END_BYTES)}` : head;
    return {
      name: relative(folder, path).replace(CASSETTE_EXTENSION, '').replaceAll(sep, '/'),
      path: workspace.display(path),
      format: isHar ? 'har' : 'vcr',
      bytes: size,
      recordedAt: Date.parse((RECORDED_AT.exec(ends) ?? DATE_HEADER.exec(ends))?.[1] ?? '') || Math.floor(mtimeMs),
    };
  } finally {
    await file.close();
  }
}

/** `configured` gives the absolute folders from the config. */
export function createFileCassetteLibrary(
  workspace: Workspace,
  configured: () => readonly string[] = () => [],
): CassetteLibrary {
  const pathOf = ({ path }: Cassette): string => resolve(workspace.root, path);

  async function list(): Promise<Cassette[]> {
    const files = [...searchCassettes(workspace.root, configured(), SEARCH_BUDGET)].sort((a, b) =>
      a.path < b.path ? -1 : 1,
    );
    // A file may vanish between the search and the look inside it.
    const described = await inParallel(files, FILES_AT_ONCE, (file) =>
      describe(file, workspace).catch(() => undefined),
    );
    const cassettes = described.filter((cassette) => cassette !== undefined);
    const holders = new Map<string, number>();
    for (const { name } of cassettes) holders.set(name, (holders.get(name) ?? 0) + 1);
    return cassettes.map((cassette) =>
      holders.get(cassette.name)! > 1 ? { ...cassette, name: cassette.path } : cassette,
    );
  }

  async function backUp(): Promise<Backup> {
    const dir = await mkdtemp(join(await workspace.ensureStateDir('cassette-backups'), 'before-'));
    const copies = await inParallel(await list(), FILES_AT_ONCE, async (cassette) => {
      const copy = join(dir, cassette.path.replace(':', ''));
      await mkdir(dirname(copy), { recursive: true });
      await copyFile(pathOf(cassette), copy, constants.COPYFILE_FICLONE);
      return { path: cassette.path, original: await realpath(pathOf(cassette)), copy };
    });
    return {
      async restore(kept) {
        const keptFile = kept && (await realpath(pathOf(kept)));
        const restored: string[] = [];
        for (const { path, original, copy } of copies) {
          if (original === keptFile) continue;
          const [before, now] = await Promise.all([readFile(copy), readFile(original).catch(() => undefined)]);
          if (now?.equals(before)) continue;
          await writeAtomically(original, before);
          restored.push(path);
        }
        await rm(dir, { recursive: true });
        return restored;
      },
    };
  }

  return {
    list,
    backUp,
    // A link stays, so that the new recording lands where the old one was.
    remove: async (cassette) => rm(await realpath(pathOf(cassette))),
    async read(cassette) {
      const { parseCassette } = await import('./formats.js');
      try {
        const text = decodeText(await readDataFile(pathOf(cassette), MOST_MEGABYTES));
        return parseCassette(text, /\.ya?ml$/i.test(cassette.path));
      } catch (error) {
        throw new WhyredError('input', `${cassette.path} cannot be read: ${messageOf(error)}.`, 'Record it again.');
      }
    },
  };
}
