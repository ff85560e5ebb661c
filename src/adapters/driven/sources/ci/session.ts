import { setMaxListeners } from 'node:events';
import { createReadStream } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { asOneReport } from '../../../../domain/intake/join-run.js';
import type { Report } from '../../../../domain/report.js';
import type { Work } from '../../../../ports/work.js';
import type { Reply, Request } from '../../http/http.js';
import type { CiOptions } from './ci-source.js';

const GONE = [404, 410];
/** The clean-up that follows a failure can be long. */
const LOG_TAIL_BYTES = 256 * 1024;

/** The requests of one sync: a bounded number at a time, and none left running once it is closed. */
export interface Session {
  request(request: Request): Promise<Reply>;
  pages<T>(request: Request): AsyncIterable<T>;
  all<T, Page = T[]>(request: Request, itemsOf?: (page: Page) => T[]): Promise<T[]>;
  /** The reports in a download, as one; `empty` when it holds none, and undefined when it is gone. */
  reports(request: Request, name: string): Promise<Report | 'empty' | undefined>;
  /** The end of a job's log; empty when it is gone. */
  log(request: Request): Promise<string>;
  close(): Promise<void>;
}

export function openSession({ client, reader, concurrency }: CiOptions, work: Work): Session {
  const limit = pLimit(concurrency);
  const closing = new AbortController();
  const signal = AbortSignal.any([work.signal, closing.signal]);
  setMaxListeners(0, signal);
  const pending = new Set<Promise<unknown>>();
  const own = (request: Request): Request => ({ ...request, signal, progress: (progress) => work.progress(progress) });
  const paged = (request: Request): Request => own({ ...request, query: { ...request.query, per_page: 100 } });

  function turn<T>(task: () => Promise<T>): Promise<T> {
    const result = limit(() => (signal.throwIfAborted(), task()));
    const settled: Promise<unknown> = result.catch(() => {}).then(() => pending.delete(settled));
    pending.add(settled);
    return result;
  }

  function download<T>(
    request: Request,
    name: string,
    use: (path: string, size: number, folder: string) => Promise<T>,
  ): Promise<T | undefined> {
    return turn(async () => {
      const folder = await mkdtemp(join(tmpdir(), 'whyred-download-'));
      try {
        const path = join(folder, name.replace(/[^\w -]+/g, '_').slice(0, 100) || 'download');
        const { status } = await client.download(own({ accept: GONE, ...request }), path);
        return status < 300 ? await use(path, (await stat(path)).size, folder + sep) : undefined;
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    });
  }

  return {
    request: (request) => turn(() => client.request(own(request))),
    pages: (request) => client.pages(paged(request)),
    all: <T, Page>(request: Request, itemsOf = (page: Page) => page as T[]) =>
      turn(async () => {
        const items: T[] = [];
        for await (const page of client.pages<Page>(paged(request))) items.push(...itemsOf(page));
        return items;
      }),
    reports: (request, name) =>
      download(request, name, async (path, size, folder) => {
        const { reports } = await reader.read({ path, size, modifiedAt: Date.now() }, signal);
        if (reports.every(({ foreign }) => foreign)) return 'empty';
        return withoutFolder(asOneReport(name, reader.combine(reports)), folder);
      }),
    async log(request) {
      const tail = (path: string, size: number): Promise<string> =>
        textOf(createReadStream(path, { start: Math.max(0, size - LOG_TAIL_BYTES) }));
      return (await download(request, 'log', tail)) ?? '';
    },
    async close() {
      closing.abort();
      await Promise.all(pending);
    },
  };
}

/** The download's folder is gone by the time that anyone reads these paths. */
function withoutFolder(report: Report, folder: string): Report {
  const cut = (path: string | undefined): string | undefined => path?.replace(folder, '');
  return {
    ...report,
    problems: report.problems.map((problem) => ({ ...problem, file: cut(problem.file) })),
    cases: report.cases.map((test) =>
      test.attachments
        ? { ...test, attachments: test.attachments.map((each) => ({ ...each, path: cut(each.path) })) }
        : test,
    ),
  };
}
