import type { CallToolResult } from '@modelcontextprotocol/server';
import { WhyredError } from '../../../domain/errors.js';
import { clip, duration } from '../../../domain/text.js';
import type { Progress, Work } from '../../../ports/work.js';
import { simpleReply } from './fit-reply.js';

export type Watcher = Pick<Work, 'signal' | 'progress'>;

interface Job {
  readonly id: string;
  readonly tool: string;
  readonly startedAt: number;
  readonly controller: AbortController;
  readonly watchers: Set<Watcher>;
  /** Never rejects: a fault is a reply too. */
  readonly reply: Promise<CallToolResult>;
  latest?: Progress;
}

export interface Jobs {
  /** Replies with the work's result, or with a job to follow once patience runs out. */
  start(
    tool: string,
    work: (job: Watcher) => Promise<CallToolResult>,
    caller: Watcher,
    patienceMs?: number,
  ): Promise<CallToolResult>;
  wait(id: string, cancel: boolean, caller: Watcher, patienceMs: number): Promise<CallToolResult>;
  /** Lets quick work end, cancels the rest, and resolves when all has ended. */
  drain(graceMs: number): Promise<void>;
}

const FINISHED_JOBS_KEPT = 50;

async function within<T>(promise: Promise<T>, ms: number | undefined): Promise<T | undefined> {
  if (ms === undefined) return promise;
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => (timer = setTimeout(resolve, ms, undefined)));
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

export function createJobs(): Jobs {
  const running = new Set<Job>();
  const announced = new Map<string, Job>();
  let started = 0;

  async function follow(job: Job, caller: Watcher, patienceMs: number | undefined): Promise<CallToolResult> {
    job.watchers.add(caller);
    const reply = await within(job.reply, patienceMs);
    job.watchers.delete(caller);
    if (reply) return reply;
    announced.set(job.id, job);
    const finished = [...announced.values()].filter((other) => !running.has(other));
    for (const old of finished.slice(0, -FINISHED_JOBS_KEPT)) announced.delete(old.id);
    const news = job.latest ? ` (${job.latest.message})` : '';
    return simpleReply({
      summary: `${job.tool} is still running after ${duration(Date.now() - job.startedAt)}${news}; there is no result yet. Call wait_for_job with jobId "${job.id}".`,
      jobId: job.id,
      state: 'running',
      progress: job.latest,
    });
  }

  return {
    async start(tool, work, caller, patienceMs) {
      const controller = new AbortController();
      const progress = (update: Progress): void => {
        job.latest = update;
        for (const watcher of job.watchers) watcher.progress(update);
      };
      const reply = Promise.resolve()
        .then(() => work({ signal: controller.signal, progress }))
        .finally(() => running.delete(job));
      const job: Job = { id: `job-${++started}`, tool, startedAt: Date.now(), controller, watchers: new Set(), reply };
      running.add(job);
      const cancel = (): void => controller.abort();
      if (caller.signal.aborted) cancel();
      caller.signal.addEventListener('abort', cancel);
      return follow(job, caller, patienceMs).finally(() => caller.signal.removeEventListener('abort', cancel));
    },

    async wait(id, cancel, caller, patienceMs) {
      const job = announced.get(id);
      if (!job) {
        const known = [...announced.values()].map((other) => `${other.id} (${other.tool})`).join(', ');
        const remedy = known ? `Jobs: ${known}.` : 'Jobs end with the server; list_runs shows the runs that finished.';
        throw new WhyredError('input', `There is no job "${clip(id, 60)}".`, remedy);
      }
      if (cancel) job.controller.abort();
      return follow(job, caller, patienceMs);
    },

    async drain(graceMs) {
      const ended = Promise.all([...running].map((job) => job.reply));
      await within(ended, graceMs);
      for (const job of running) job.controller.abort();
      await ended;
    },
  };
}
