import { opendirSync, statSync, type Dirent } from 'node:fs';
import { join } from 'node:path';
import { CASSETTE_EXTENSION } from '../../../domain/cassettes/cassette.js';
import { isInside } from '../files/workspace.js';

const CASSETTE_FOLDER = /^(?:(?:vcr[-_]?)?cassettes|__cassettes__)$/i;
const NOT_SOURCE =
  /^(?:\..*|node_modules|bower_components|vendor|venv|site-packages|__pycache__|dist|build|target|coverage|Pods)$/;
const HOLDS_TESTS = /test|spec|e2e|fixture|integration|playwright|cypress/i;
/** Opening a folder costs about as much as reading this many entries. */
const FOLDER_COST = 25;

export interface FoundFile {
  readonly path: string;
  /** The cassette folder that holds it. */
  readonly folder: string;
}

function entriesOf(path: string, most: number): Dirent[] {
  const entries: Dirent[] = [];
  try {
    const dir = opendirSync(path, { bufferSize: 128 });
    for (let entry; entries.length < most && (entry = dir.readSync());) entries.push(entry);
    dir.closeSync();
  } catch {
    // A folder that cannot be read holds no cassette that could be.
  }
  return entries;
}

/**
 * The files that may be cassettes, in the `configured` folders and in cassette folders under the root. It stops after
 * reading about `budget` entries, so test folders go first, and then shallow ones. Links are followed only to files
 * inside the root or the same cassette folder.
 */
export function* searchCassettes(root: string, configured: readonly string[], budget: number): Generator<FoundFile> {
  type Place = { readonly path: string; readonly folder?: string; readonly inTests?: boolean };
  const queues: [Place[], Place[], Place[]] = [
    configured.map((path) => ({ path, folder: path })),
    [],
    [{ path: root }],
  ];
  const known = new Set(configured);
  for (let place; budget > 0 && (place = queues.find(({ length }) => length > 0)?.shift());) {
    const entries = entriesOf(place.path, place.folder || place.path === root ? budget : budget / 8);
    budget -= FOLDER_COST + entries.length;
    for (const entry of entries) {
      const { name } = entry;
      if (entry.isDirectory()) {
        const path = join(place.path, name);
        if (known.has(path) || (!place.folder && NOT_SOURCE.test(name))) continue;
        const folder = place.folder ?? (CASSETTE_FOLDER.test(name) ? path : undefined);
        const inTests = place.inTests || HOLDS_TESTS.test(name);
        queues[folder ? 0 : inTests ? 1 : 2].push({ path, folder, inTests });
      } else if (place.folder && CASSETTE_EXTENSION.test(name) && !name.startsWith('.')) {
        const path = join(place.path, name);
        if (entry.isFile() || linksToFileIn([root, place.folder], path)) yield { path, folder: place.folder };
      }
    }
  }
}

function linksToFileIn(folders: readonly string[], path: string): boolean {
  try {
    return statSync(path).isFile() && folders.some((folder) => isInside(folder, path));
  } catch {
    return false;
  }
}
