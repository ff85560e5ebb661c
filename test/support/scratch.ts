import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const made: string[] = [];

afterAll(() => {
  for (const dir of made.splice(0)) rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
});

/** Writes files by relative path. Objects are written as JSON. */
export function writeFiles(dir: string, files: Record<string, string | Uint8Array | object>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    const isRaw = typeof content === 'string' || ArrayBuffer.isView(content);
    writeFileSync(join(dir, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/** A temporary folder that is removed after the test file. */
export function scratch(files = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'whyred-test-')));
  made.push(dir);
  writeFiles(dir, files);
  return dir;
}

export function git(dir: string, ...args: string[]) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'init.defaultBranch=main'];
  return execFileSync('git', [...identity, ...args], { cwd: dir, encoding: 'utf8' }).trim();
}

/** Commits the files, making the repository first if need be. Returns the commit. */
export function commit(dir: string, files = {}, message = 'Change') {
  git(dir, 'init', '-q');
  writeFiles(dir, files);
  git(dir, 'add', '-A');
  git(dir, 'commit', '-q', '--allow-empty', '-m', message);
  return git(dir, 'rev-parse', 'HEAD');
}
