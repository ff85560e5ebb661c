import { resolve } from 'node:path';

/** The last argument of an operation's `run`, for tests that wire one by hand. */
export function testCall({ root = '/', signal = new AbortController().signal, origin = 'cli' } = {}) {
  const notes = [];
  const updates = [];
  return {
    signal,
    origin,
    notes,
    updates,
    note: (text) => notes.push(text),
    progress: (update) => updates.push(update),
    resolvePath: (path) => resolve(root, path),
    nameOf: (tool) => tool,
  };
}
