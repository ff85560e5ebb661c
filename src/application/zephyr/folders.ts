import * as z from 'zod';
import { FOLDER_TYPES, TEST_MANAGEMENT, type Folder } from '../../ports/test-management.js';
import { TURNS } from '../../ports/turns.js';
import { table, type Block } from '../doc.js';
import { defineOperation } from '../operation.js';
import { name, numericId, paged, paging, projectKey } from './arguments.js';

const folderType = z.enum(FOLDER_TYPES).describe('What the folder holds');

function folderTable(folders: readonly Folder[]): Block {
  const rows = folders.map(({ id, name, parentId, folderType }) => [
    String(id),
    name,
    String(parentId ?? ''),
    folderType,
  ]);
  return table(['Id', 'Name', 'Parent', 'Type'], rows);
}

export const listFolders = defineOperation({
  tool: 'list_folders',
  command: 'zephyr list-folders',
  toolset: 'zephyr',
  title: 'List Zephyr folders',
  description: 'List Zephyr folders, each with its parent.',
  effect: 'fetch',
  input: () =>
    z.strictObject({
      projectKey: projectKey.optional(),
      folderId: numericId.optional().describe('Only the folders directly inside this one'),
      folderType: folderType.optional(),
      ...paging,
    }),
  positionals: ['projectKey'],
  example: 'zephyr list-folders QA',
  needs: { zephyr: TEST_MANAGEMENT },
  list: 'folders',
  async run({ folderId, startAt, maxResults, ...query }, { zephyr }, call) {
    const library = zephyr.open(call);
    if (folderId === undefined) {
      const page = await library.folders(query, { startAt, maxResults });
      return { ...paged(page, startAt, 'folder'), folders: page.values };
    }
    // The API cannot filter by parent. Fetching the parent tells an unknown folder from an empty one.
    const [, all] = await Promise.all([library.folder(folderId), library.folders(query)]);
    const inside = all.values.filter(({ parentId }) => parentId === folderId);
    const values = inside.slice(startAt, startAt + maxResults);
    const page = { values, total: inside.length, isLast: startAt + maxResults >= inside.length };
    return { ...paged(page, startAt, 'folder'), folders: values };
  },
  render: ({ folders }) => [folderTable(folders)],
});

export const getFolder = defineOperation({
  tool: 'get_folder',
  command: 'zephyr get-folder',
  toolset: 'zephyr',
  title: 'Get a Zephyr folder',
  description: 'Get one Zephyr folder.',
  effect: 'fetch',
  input: () => z.strictObject({ folderId: numericId.describe('Folder id') }),
  positionals: ['folderId'],
  example: 'zephyr get-folder 123',
  needs: { zephyr: TEST_MANAGEMENT },
  async run({ folderId }, { zephyr }, call) {
    const folder = await zephyr.open(call).folder(folderId);
    return { summary: `Folder ${folder.id} is "${folder.name}".`, folder };
  },
  render: ({ folder }) => [folderTable([folder])],
});

export const createFolder = defineOperation({
  tool: 'create_folder',
  command: 'zephyr create-folder',
  toolset: 'zephyr',
  title: 'Create a Zephyr folder',
  description: 'Create a Zephyr folder, unless its parent already has one of that name.',
  effect: 'send',
  input: () =>
    z.strictObject({
      projectKey,
      name: name.describe('Folder name'),
      parentFolderId: numericId.optional().describe('Default: the top level'),
      folderType: folderType.optional().describe("What it holds. Default: its parent's type, or TEST_CASE"),
    }),
  positionals: ['projectKey', 'name'],
  example: 'zephyr create-folder QA Checkout --parent-folder-id 123',
  needs: { zephyr: TEST_MANAGEMENT, inTurn: TURNS },
  async run({ projectKey, name, parentFolderId: parentId, folderType }, { zephyr, inTurn }, call) {
    const library = zephyr.open(call);
    folderType ??= parentId === undefined ? 'TEST_CASE' : (await library.folder(parentId)).folderType;
    const wanted = { name, parentId, folderType };
    const { folder, created } = await inTurn(`the folders of ${projectKey}`, call, () =>
      library.ensureFolder(projectKey, wanted),
    );
    const summary = created
      ? `Created folder ${folder.id}, "${name}".`
      : `"${name}" exists already, as folder ${folder.id}.`;
    return { summary, created, folder };
  },
  render: ({ folder }) => [folderTable([folder])],
});
