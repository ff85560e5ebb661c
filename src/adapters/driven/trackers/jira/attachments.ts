import { readFile, realpath, stat } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import { ATTACHABLE } from '../../../../domain/bugs/bug.js';
import { messageOf } from '../../../../domain/errors.js';
import type { Work } from '../../../../ports/work.js';
import type { Workspace } from '../../../../ports/workspace.js';
import { replyWasLost, type HttpClient } from '../../http/http.js';

const MOST_BYTES = 100 * 1024 * 1024;

/** The bug exists by now, so a file that cannot be sent is a note rather than an error. */
export async function attachFiles(
  { client, workspace, work }: { client: HttpClient; workspace: Workspace; work: Work },
  key: string,
  paths: readonly string[],
): Promise<string[]> {
  const issue = `/rest/api/3/issue/${key}`;
  const attached: string[] = [];
  let settings: Promise<{ enabled?: boolean; uploadLimit?: number }> | undefined;

  async function upload(path: string, name: string): Promise<void> {
    if (!workspace.contains(path)) throw new Error('it lies outside the workspace');
    const real = await realpath(path).catch(() => Promise.reject(new Error('it no longer exists')));
    const type = ATTACHABLE[extname(real).toLowerCase()];
    const file = await stat(real);
    if (!type || !file.isFile()) throw new Error('it is neither a screenshot nor a trace');
    const { enabled, uploadLimit = MOST_BYTES } = await (settings ??= client.json({
      ...work,
      path: '/rest/api/3/attachment/meta',
    }));
    if (enabled === false) throw new Error('the site takes no attachments');
    if (file.size > Math.min(uploadLimit, MOST_BYTES)) throw new Error('it is over the size limit');

    const form = new FormData();
    form.append('file', new Blob([await readFile(real)], { type }), name);
    const headers = { 'x-atlassian-token': 'no-check' };
    try {
      await client.request({ ...work, method: 'POST', path: `${issue}/attachments`, headers, form });
    } catch (error) {
      if (!replyWasLost(error)) throw error;
      const query = { fields: 'attachment' };
      const { fields } = await client.json<{ fields: { attachment?: { filename: string }[] } }>({
        ...work,
        path: issue,
        query,
      });
      if (!fields.attachment?.some(({ filename }) => filename === name)) throw error;
    }
  }

  for (const [index, path] of paths.entries()) {
    // Playwright gives every test's screenshot the same name.
    const name = attached.includes(basename(path)) ? `${index + 1}-${basename(path)}` : basename(path);
    try {
      await upload(path, name);
      attached.push(name);
    } catch (error) {
      work.note(`${workspace.display(path)} was not attached: ${messageOf(error).replace(/\.$/, '')}.`);
    }
  }
  return attached;
}
