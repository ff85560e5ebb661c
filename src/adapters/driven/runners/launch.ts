import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runProcess } from '../processes/run-process.js';
import type { Launch, Launched, Session } from './driver.js';
import { followEvents, progressOf } from './events.js';
import { rewritten, withoutOption } from './own-options.js';

const PROGRESS_MS = 250;

/** Starts the suite's command with a driver's additions, and passes on its progress until it ends. */
export async function launchRunner(
  { suite, request, work, command, env, dir }: Omit<Session, 'launch'>,
  launch: Launch,
): Promise<Launched> {
  await writeFile(join(dir, 'selection.json'), JSON.stringify(launch.selection ?? {}));
  const { events, catchUp } = followEvents(join(dir, 'events.jsonl'));
  let counted = 0;
  const tell = async (): Promise<void> => {
    await catchUp();
    work.progress(progressOf(suite.name, events, counted));
  };
  // A failure to read shows in the last call, which is awaited.
  const timer = setInterval(() => void tell().catch(() => {}), PROGRESS_MS);
  const own = (launch.replaces ?? []).reduce(
    withoutOption,
    launch.rewrite ? rewritten(command, launch.rewrite) : command,
  );
  const result = await runProcess(
    { ...own, args: [...(own.args ?? []), ...launch.args] },
    {
      cwd: request.cwd,
      env: { ...env, ...launch.env, WHYRED_RUN_DIR: dir },
      timeoutMs: request.timeoutMs,
      signal: work.signal,
      onOutput: (text) => (counted += launch.countIn?.(text) ?? 0),
    },
  ).finally(() => clearInterval(timer));
  await tell();
  return { ...result, events };
}
