import type { Work } from '../../../ports/work.js';

interface Pass {
  readonly callers: Set<Work>;
  readonly stop: AbortController;
  readonly done: Promise<void>;
}

/**
 * Runs `task` for any number of callers, one pass at a time. A caller that comes during a pass waits for the next,
 * because the running one may have missed what it came for. A pass stops only when all its callers have cancelled.
 */
export function sharedPass(task: (work: Work) => Promise<void>): (work: Work) => Promise<void> {
  let previous: Promise<unknown> = Promise.resolve();
  let next: Pass | undefined;

  function queue(): Pass {
    const callers = new Set<Work>();
    const stop = new AbortController();
    const done = previous.then(() => {
      if (next?.callers === callers) next = undefined;
      stop.signal.throwIfAborted();
      return task({
        signal: stop.signal,
        progress: (progress) => [...callers, ...(next?.callers ?? [])].forEach((caller) => caller.progress(progress)),
        note: (text) => callers.forEach((caller) => caller.note(text)),
      });
    });
    previous = done.catch(() => {});
    return { callers, stop, done };
  }

  return async (work) => {
    work.signal.throwIfAborted();
    if (!next || next.stop.signal.aborted) next = queue();
    const { callers, stop, done } = next;
    callers.add(work);
    await new Promise<void>((resolve, reject) => {
      const leave = (): void => {
        callers.delete(work);
        if (callers.size === 0) stop.abort(work.signal.reason);
        reject(work.signal.reason as Error);
      };
      work.signal.addEventListener('abort', leave, { once: true });
      void done.then(resolve, reject).finally(() => work.signal.removeEventListener('abort', leave));
    });
  };
}
