import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import type { Ending } from '../../../domain/ending.js';
import { messageOf } from '../../../domain/errors.js';
import { processTree, type ProcessTree } from './process-tree.js';
import { invocation, type ShellCommand } from './shell.js';

const KEPT_OUTPUT = 2_000_000;
/** MCP clients kill a server a few seconds after asking it to stop, so a cancelled run gets less time to tidy up. */
const GRACE_MS = { 'timed-out': 3000, cancelled: 1200, leftovers: 500 };
const POLL_MS = 25;

export interface ProcessOptions {
  readonly cwd: string;
  /** The whole environment: nothing else is inherited. */
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly signal: AbortSignal;
  readonly timeoutMs?: number;
  readonly onOutput?: (text: string) => void;
}

export interface ProcessResult {
  readonly ending: Ending;
  readonly output: string;
  readonly durationMs: number;
}

const running = new Set<ProcessTree>();
process.on('exit', () => running.forEach((tree) => tree.signal('SIGKILL')));

/** Runs a command in a process group of its own. However it ends, nothing that it started is left running. */
export async function runProcess(command: ShellCommand, options: ProcessOptions): Promise<ProcessResult> {
  const { cwd, env, signal, timeoutMs, onOutput } = options;
  if (signal.aborted) return { ending: { kind: 'cancelled' }, output: '', durationMs: 0 };
  const started = performance.now();
  const { file, args, shell } = invocation(command);
  const detached = process.platform !== 'win32';
  const child = execa(file, args, {
    cwd,
    env,
    shell,
    detached,
    extendEnv: false,
    stdin: 'ignore',
    buffer: false,
    reject: false,
  });
  if (child.pid === undefined) {
    return { ending: { kind: 'exited', code: 127 }, output: messageOf(await child), durationMs: 0 };
  }

  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > 2 * KEPT_OUTPUT) output = output.slice(-KEPT_OUTPUT);
      onOutput?.(text);
    });
  }

  const tree = processTree(child.pid);
  running.add(tree);
  const waiting = new AbortController();
  const ending = await new Promise<Ending>((resolve) => {
    // Not 'close': a child left in the background can hold the pipes open for good.
    child.nodeChildProcess.once('exit', (code, by) =>
      resolve(code === null ? { kind: 'killed', signal: by! } : { kind: 'exited', code }),
    );
    signal.addEventListener('abort', () => resolve({ kind: 'cancelled' }), { signal: waiting.signal });
    if (timeoutMs === undefined) return;
    const timer = setTimeout(() => resolve({ kind: 'timed-out', afterMs: timeoutMs }), timeoutMs);
    waiting.signal.onabort = () => clearTimeout(timer);
  });
  waiting.abort();
  const durationMs = Math.round(performance.now() - started);

  // pytest and Playwright write what they have on SIGINT, and nothing on SIGTERM.
  if (ending.kind === 'timed-out' || ending.kind === 'cancelled') await stop(tree, 'SIGINT', GRACE_MS[ending.kind]);
  await stop(tree, 'SIGTERM', GRACE_MS.leftovers);
  await stop(tree, 'SIGKILL', GRACE_MS.leftovers);
  running.delete(tree);

  await Promise.race([child, sleep(GRACE_MS.leftovers, undefined, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();
  return { ending, output: output.slice(-KEPT_OUTPUT), durationMs };
}

async function stop(tree: ProcessTree, signal: NodeJS.Signals, graceMs: number): Promise<void> {
  const deadline = performance.now() + graceMs;
  for (let alive = tree.signal(signal); alive && performance.now() < deadline; alive = tree.signal(0)) {
    await sleep(POLL_MS);
  }
}
