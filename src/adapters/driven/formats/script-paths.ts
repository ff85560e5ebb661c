import { isAbsolute, relative, win32 } from 'node:path';

const SOURCE_FOLDER = /\/((?:packages|apps|src|lib|tests?|__tests__|specs?|e2e)\/.*)$/s;

/** A test file's path within its project. A report from another machine does not say where that began, so it is inferred. */
export function projectPath(path: string, root?: string): string {
  const inRoot = root && isAbsolute(path) ? relative(root, path) : path;
  const slashed = inRoot.replaceAll('\\', '/');
  return win32.isAbsolute(slashed) ? (SOURCE_FOLDER.exec(slashed)?.[1] ?? win32.basename(slashed)) : slashed;
}
